"""Whose sockets are whose, when the processes' descriptors cannot be read."""

import pytest

from dallah.capacity.doctor.sampling.families import ProcessFamily
from dallah.capacity.doctor.sampling.ownership import Ownership
from dallah.capacity.doctor.sampling.peers import PeerMeter
from dallah.capacity.doctor.sampling.programs import identify
from dallah.capacity.host.cgroup import Cgroup
from dallah.capacity.proc.net import ESTABLISHED, LISTEN, Address, Socket
from tests.support.proc_tree import stat_line, write

WWW, APP = 33, "/app.service"
PEER, NOWHERE = Address("10.0.0.5", 5432), Address("", 0)


class Machine:
    """A master of root's, pid 10, and its worker, pid 11."""

    def __init__(self, root):
        self.root = root
        (folder := root / "sys/fs/cgroup/app.service").mkdir(parents=True)
        self.cgroup_id = folder.stat().st_ino
        self.start(10, "gunicorn", uid=0)
        self.start(11, "gunicorn", parent=10)

    def start(self, pid, name, *, uid=WWW, cgroup=APP, parent=1, arguments=()):
        files = {
            "stat": stat_line(pid, name, parent=parent),
            "status": f"Name:\t{name}\nTgid:\t{pid}\nUid:\t{uid}\t{uid}\t{uid}\t{uid}\n",
            "cgroup": f"0::{cgroup}\n",
            "cmdline": "\0".join([name, *arguments]),
        }
        write(self.root / f"proc/{pid}", files)

    def owner(self, program="gunicorn"):
        family = ProcessFamily(10, identify(program, ["python", program], None), [10, 11], [11])
        group = Cgroup(self.root, 2, APP, "/sys/fs/cgroup/app.service", 1)
        return Ownership(self.root, family, [11], group)

    def tcp(self, uid=WWW, state=ESTABLISHED, port=40000):
        local = Address("10.0.0.1", port)
        return Socket("tcp", state, local, PEER, port, uid, 0)._replace(cgroup=self.cgroup_id)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize(
    ("neighbour", "is_own"),
    [
        ({}, False),
        ({"parent": 11}, False),
        ({"uid": 0}, True),
        ({"cgroup": "/cron.service"}, True),
        ({"name": "gunicorn", "parent": 10}, True),  # a worker that replaces another
    ],
)
def test_a_connection_is_its_own_only_if_no_other_program_could_have_made_it(
    machine, neighbour, is_own
):
    owner, call = machine.owner(), machine.tcp()
    assert owner.among([call]) == [call]

    machine.start(20, **{"name": "script"} | neighbour)

    assert (owner.among([call]), owner.left_out) == ([call] * is_own, not is_own)


def test_another_cgroups_or_users_connection_is_known_not_to_be_its_own(machine):
    owner = machine.owner()

    assert owner.among([machine.tcp()._replace(cgroup=1), machine.tcp(uid=0)]) == []
    assert not owner.left_out


def test_a_socket_without_a_cgroup_may_be_any_of_its_users_programs(machine):
    machine.start(20, "script", cgroup="/cron.service")
    unix = Socket("unix", ESTABLISHED, NOWHERE, Address("/run/.s.PGSQL.5432", 0), 5, WWW, 0)

    assert machine.owner().among([unix, machine.tcp()]) == [machine.tcp()]


def test_a_neighbours_port_is_not_taken_for_that_of_a_program_that_calls_it(machine):
    machine.start(10, "crawler", arguments=["http://10.0.0.1:9000"])
    machine.start(20, "script")
    listener = machine.tcp(state=LISTEN, port=9000)

    assert machine.owner("crawler").listeners([listener]) == []
    assert machine.owner("gunicorn").listeners([listener]) == [listener]  # it must have one


def test_other_programs_calls_to_the_same_address_are_not_counted_as_its_own():
    meter = PeerMeter(PEER)
    meter.open, meter.opened, meter.ages = 100, 100, [10, 50, 90] * 30  # two at a time, of 100 ms

    assert 20 <= meter.finish(50, 5, None, closed=5000).opened <= 45
    assert meter.finish(50, 5, None, closed=110).opened == 22
