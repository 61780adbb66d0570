"""Kernels and faults that a test cannot have for real, as trees whose counters move."""

import shutil

import pytest

from dallah.capacity.doctor.rules.diagnose import diagnose
from dallah.capacity.doctor.sampling import sampler
from dallah.capacity.doctor.sampling.sampler import Sampler
from dallah.capacity.errors import UsageError
from tests.support.proc_tree import machine_stat, stat_line, write
from tests.support.windows import codes_in, unknown_in

POD = "sys/fs/cgroup/pod"
CALM = {
    "proc/stat": machine_stat(),
    "proc/loadavg": "6.00 1 1 1/9 9",
    "proc/meminfo": "MemTotal: 1000 kB\nMemAvailable: 500 kB\n",
    "proc/vmstat": "pswpin 0\npswpout 0\noom_kill 0\n",
    "proc/pressure/io": "some total=0\n",
    "proc/self/mountinfo": "1 0 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",
    "proc/1/stat": stat_line(1, "init"),
    "proc/1/cgroup": "0::/\n",
    "proc/7/stat": stat_line(7, "web", parent=1),
    "proc/7/cgroup": "0::/pod/web\n",
    f"{POD}/cpu.max": "50000 100000\n",
    f"{POD}/cpu.stat": "nr_periods 900\nnr_throttled 800\nthrottled_usec 5\n",
    f"{POD}/memory.max": "1000000\n",
    f"{POD}/memory.current": "990000\n",
    f"{POD}/memory.stat": "inactive_file 600000\n",
    f"{POD}/memory.events": "oom_kill 0\n",
    f"{POD}/web/cpu.max": "max 100000\n",
    f"{POD}/web/cpu.stat": "nr_periods 0\nnr_throttled 0\nthrottled_usec 0\n",
}
IDLE = {"proc/stat": machine_stat(user=10, idle=190, switches=500)}


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """One second passes at once, during which `changes` are written and `gone` is removed."""
    write(tmp_path, CALM)
    clock = [0.0]

    def take(changes, pid=None, gone=None):
        def sleep(seconds):
            clock[0] += seconds
            if clock[0] > 0.6:
                write(tmp_path, changes)
                if gone:
                    shutil.rmtree(tmp_path / gone, ignore_errors=True)

        with monkeypatch.context() as patch:
            patch.setattr(sampler.time, "monotonic", lambda: clock[0])
            patch.setattr(sampler.time, "sleep", sleep)
            (window,) = Sampler(pid, root=tmp_path).windows(1)
        return window

    return take


def test_a_calm_machine_has_nothing_wrong_and_nothing_unknown(sample):
    assert diagnose(sample(IDLE)) == ([], [])


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"proc/stat": machine_stat(user=100, idle=40, steal=60)}, "cpu_steal"),
        ({"proc/stat": machine_stat(user=10, idle=20, iowait=170, blocked=6)}, "disk_wait"),
        ({"proc/vmstat": "pswpin 4000\npswpout 4000\noom_kill 0\n"}, "memory_pressure"),
        ({f"{POD}/memory.stat": "inactive_file 0\n"}, "memory_pressure"),
        (
            {f"{POD}/memory.events": "oom_kill 1\n", "proc/vmstat": "pswpin 0\noom_kill 1\n"},
            "memory_pressure",
        ),
        (
            {f"{POD}/cpu.stat": "nr_periods 910\nnr_throttled 809\nthrottled_usec 450005\n"},
            "cpu_throttled",
        ),
    ],
)
def test_each_fault_gives_its_one_finding(sample, changes, code):
    assert codes_in(sample(IDLE | changes)) == [code]


@pytest.mark.parametrize("stat", [machine_stat(), machine_stat(idle=200, steal=2**62)])
def test_counters_that_stand_still_or_jump_are_unknown_and_not_zero(sample, stat):
    window = sample({"proc/stat": stat})

    assert (codes_in(window), unknown_in(window)) == ([], ["host_cpu"])
    assert window.host.mean("busy") is None


def test_hidden_processes_are_said_to_be_hidden(sample, tmp_path):
    shutil.rmtree(tmp_path / "proc/1")

    assert unknown_in(sample(IDLE)) == ["hidden_processes"]


def test_another_system_says_what_it_cannot_see(sample, tmp_path):
    shutil.rmtree(tmp_path / "proc")

    assert unknown_in(sample({})) == ["not_linux"]
    with pytest.raises(UsageError, match="needs Linux"):
        sample({}, pid=7)


def test_a_process_that_dies_is_reported_as_ended(sample):
    window = sample(IDLE, pid=7, gone="proc/7")

    assert (window.services, unknown_in(window)) == ([], ["ended"])


def test_a_reused_pid_is_not_taken_for_the_same_process(sample):
    window = sample(IDLE | {"proc/7/stat": stat_line(7, "other", ticks=99, started=6)}, pid=7)

    assert (window.services, unknown_in(window)) == ([], ["ended"])


def test_a_child_born_meanwhile_counts(sample):
    window = sample(IDLE | {"proc/8/stat": stat_line(8, "web", parent=7, ticks=40)}, pid=7)

    assert [(each.size, each.cores) for each in window.services] == [(2, pytest.approx(0.4))]


@pytest.mark.parametrize(
    ("pid", "complaint"), [(99, "No process 99"), (-1, "No process"), (2, "kernel"), (3, "ended")]
)
def test_a_wrong_pid_is_refused(sample, tmp_path, pid, complaint):
    write(tmp_path, {"proc/2/stat": stat_line(2, "k", flags=0x200000)})
    write(tmp_path, {"proc/3/stat": stat_line(3, "z", state="Z")})

    with pytest.raises(UsageError, match=complaint):
        sample({}, pid=pid)
