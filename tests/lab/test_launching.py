"""Real processes, with made-up programs on PATH where one must be old, broken or absent."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from dallah.capacity.host.cgroup import Cgroup
from dallah.cluster.local.supervisor import Supervisor
from dallah.lab import confinement
from dallah.lab.bench import Bench
from dallah.lab.launcher import Command, Skipped
from dallah.lab.runtimes import JAVA, NODE, VIRTUAL_THREADS

pytestmark = pytest.mark.live


@pytest.fixture
def bench():
    with Supervisor() as supervisor:
        yield Bench(supervisor, lambda _: None, small=True)


@pytest.fixture
def put_on_path(tmp_path, monkeypatch):
    """PATH holds nothing but these, `sh` and `sleep`."""
    for name in ("sh", "sleep"):
        (tmp_path / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path))

    def put(name, script):
        folder = tmp_path / str(len(os.get_exec_path()))
        folder.mkdir()
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{folder}")

    return put


def lab(*words):
    command = [sys.executable, "-m", "dallah", "lab", *words, "--small", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    return done.returncode, json.loads(done.stdout)["experiments"][0]


def test_the_newest_runtime_is_used_wherever_it_is_on_path(bench, put_on_path):
    for script in ("echo v20.9.0", "exit 127", "echo v20.11.1", "echo v12.0.0"):
        put_on_path("node", script)
    put_on_path("javac", "echo javac 17.0.15")

    assert [each.name for each in bench.runtimes.every(NODE)] == ["Node 20.11.1", "Node 20.9.0"]
    assert bench.runtimes.newest(JAVA).name == "Java 17.0.15"
    with pytest.raises(Skipped, match=r"JDK 21 or newer.*conda-forge openjdk"):
        bench.runtimes.newest(VIRTUAL_THREADS)


def test_a_missing_runtime_costs_only_its_rows(put_on_path):
    status, result = lab("io-bound")

    assert status == 0
    assert [row["way"] for row in result["tables"]["runs"]] == ["sequence", "threads", "asyncio"]
    [skipped] = result["skipped"]
    assert skipped["code"] == "no_node"
    assert "conda-forge nodejs" in skipped["reason"]


def test_a_program_that_breaks_is_a_failure_with_its_own_words(put_on_path):
    put_on_path(
        "node", '[ "$1" = --version ] && echo v24.0.0 && exit; echo "Error: no" >&2; exit 3'
    )

    status, result = lab("io-bound")

    assert status == 1
    assert len(result["tables"]["runs"]) == 3
    assert [each["reason"] for each in result["failed"]] == [
        "io_bound.cjs (Node 24.0.0) gave no result (exit status 3). It said: Error: no"
    ]


def test_missing_servers_are_named_with_their_packages(bench, monkeypatch):
    from dallah.lab.experiments.cache_aside import EXPERIMENT

    monkeypatch.setattr("dallah.cluster.local.programs._find", lambda name: None)

    [gap] = EXPERIMENT.run(bench).gaps

    assert not gap.failed
    assert "`sudo apt-get install postgresql haproxy`" in str(gap.reason)


def test_a_program_that_hangs_is_ended(bench):
    with (
        pytest.raises(Skipped, match=r"stopped after 0\.1 s"),
        bench.launcher.started(Command("sleep", ["sleep", "60"])) as running,
    ):
        running.output(0.1)

    assert running.process.returncode == -9


def test_a_quota_that_systemd_does_not_apply_is_not_believed(bench, put_on_path, monkeypatch):
    monkeypatch.setattr(confinement, "possible_parents", lambda own: [])
    put_on_path("systemd-run", 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"')

    with (
        pytest.raises(Skipped, match="Delegate=cpu"),
        confinement.under_quota(0.37, bench.launcher),
    ):
        pass


def test_a_user_asks_their_own_systemd(monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)

    assert " ".join(confinement.systemd_scope(0.5).words) == (
        "systemd-run --user --scope --quiet --collect --property=CPUQuota=50% --"
    )


def test_under_v2_only_a_group_that_hands_down_the_cpu_can_be_a_parent(tmp_path):
    (tmp_path / "cg/users/session").mkdir(parents=True)
    for folder, controllers in (("", "cpu io"), ("users", "cpuset memory"), ("users/session", "")):
        (tmp_path / "cg" / folder / "cgroup.subtree_control").write_text(f"{controllers}\n")
    own = Cgroup(tmp_path, 2, "/users/session", "/cg/users/session", 2)

    assert [each.name for each in confinement.possible_parents(own)] == ["/"]
    assert confinement.quota_files(2, 0.5) == {"cpu.max": "50000 100000"}
