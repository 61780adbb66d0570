"""The failover drills leave nothing, however they end, and never change the machine's network."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from dallah.cluster.local.programs import program
from tests.support.leftovers import processes_in
from tests.support.live import DALLAH, wait_for

pytestmark = pytest.mark.slow


def the_network():
    ip = program("ip")
    return [subprocess.check_output([ip, "-brief", each]) for each in ("link", "address", "route")]


def shared_memory_of(pids):
    rows = [line.split() for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]]
    return [row[1] for row in rows if int(row[4]) in pids]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda each: each.name)
@pytest.mark.parametrize(
    ("name", "once_running"), [("kill-primary", "walreceiver"), ("kill-balancer", "--vrrp")]
)
def test_nothing_is_left(open_tmp, name, once_running, ending):
    before, env = the_network(), os.environ | {"TMPDIR": str(open_tmp)}
    command = [*DALLAH, "cluster", "drill", name]
    with subprocess.Popen(command, env=env, start_new_session=True) as drill:
        try:
            wait_for(lambda: any(once_running in line for _, line in processes_in(open_tmp)), 180)
            pids = {pid for pid, _ in processes_in(open_tmp)}
            assert the_network() == before
            assert shared_memory_of(pids)
        finally:
            drill.send_signal(ending)

    assert drill.returncode == (130 if ending == signal.SIGINT else -ending)
    wait_for(lambda: not processes_in(open_tmp) and not list(open_tmp.iterdir()))
    assert shared_memory_of(pids) == []
    assert the_network() == before


def test_root_in_a_container_is_told_what_it_lacks():
    command = ["setpriv", "--bounding-set=-sys_admin", *DALLAH, "cluster", "drill", "kill-balancer"]

    done = subprocess.run(command, capture_output=True, text=True, timeout=120)

    assert done.returncode == 2
    assert "this process lacks CAP_SYS_ADMIN. Run it with sudo, or in a container" in done.stderr
