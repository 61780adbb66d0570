"""Real faults, each beside a healthy twin. `slow` holds the further varieties."""

from contextlib import ExitStack
from functools import partial as given

import pytest

from tests.support import faults
from tests.support.doctor import codes, examine, examine_as_both
from tests.support.fault_table import ASYNCIO, HEADLINE, MEMORY, database_cases, reports_on
from tests.support.faults import CPUS, MIB
from tests.support.live import LiveShop

live, quiet, slow = pytest.mark.live, pytest.mark.quiet, pytest.mark.slow
# Whether these show depends on the machine's neighbours, not on the program under test.
WEATHER = ("cpu_saturated", "cpu_steal", "disk_wait")


def own(report):
    return [code for code in codes(report) if code not in WEATHER]


def check(case):
    assert [own(report) for report in reports_on(case, healthy=False)] == [[case.code]] * 2
    assert [own(report) for report in reports_on(case, healthy=True)] == [[], []]


@pytest.mark.parametrize(
    "case",
    [pytest.param(c, marks=quiet if c.quiet else live, id=c.name) for c in (*HEADLINE, MEMORY)],
)
def test_root_and_nobody_name_the_fault_and_leave_its_twin_alone(case):
    check(case)


@quiet
def test_a_full_postgresql_and_a_table_scan():
    with database_cases() as cases:
        for case in cases:
            assert all(case.code in codes(each) for each in reports_on(case, healthy=False))
            assert not any(case.code in codes(each) for each in reports_on(case, healthy=True))


@quiet
def test_another_users_asyncio_loop_is_unknown_and_not_healthy():
    root, nobody = reports_on(ASYNCIO, healthy=False)

    assert own(root) == ["loop_blocked"]
    assert "thread_waits" in [each["what"] for each in nobody["unknown"]]
    assert [own(each) for each in reports_on(ASYNCIO, healthy=True)] == [[], []]


@quiet
def test_only_root_can_tell_a_lock_from_the_gil():
    with faults.threads("locked", 4) as pid:
        root, nobody = examine_as_both("--pid", pid, "--seconds", 2)

    assert (own(root), own(nobody)) == (["lock_contention"], ["gil_contention"])
    assert "the GIL or a lock" in nobody["findings"][0]["evidence"]


@quiet
def test_without_a_pid_it_finds_the_culprits_itself():
    with ExitStack() as stack:
        throttled = stack.enter_context(faults.threads("native", 4, cpus=0.2, nested=True))
        blocked = stack.enter_context(faults.node_loop("execFileSync"))
        stack.enter_context(faults.spinners(3 * CPUS))
        report = examine("--seconds", 2)

    found = {(each["code"], each["pid"]) for each in report["findings"]}
    assert found >= {
        ("cpu_throttled", throttled),
        ("loop_blocked", blocked),
        ("cpu_saturated", None),
    }
    assert {each["pid"]: each["work"] for each in report["services"]}[throttled] == "computes"


@quiet
def test_an_idle_dallah_has_nothing_wrong(tmp_path):
    shop = LiveShop(tmp_path, "")
    try:
        shop.serve("--workers", 1).http.get("/").raise_for_status()
        report = examine("--pid", shop.process.pid, "--seconds", 2)
    finally:
        shop.kill()
        shop.http.close()

    assert own(report) == []


def variety(mark, code, start, *arguments, **limits):
    name = "-".join(map(str, [start.__name__, *arguments, *limits]))
    return pytest.param(given(start, *arguments, **limits), code, marks=mark, id=name)


@pytest.mark.parametrize(
    ("start", "code"),
    [
        variety(quiet, "gil_contention", faults.threads, "python", 16),
        variety(quiet, "context_switching", faults.threads, "ping_pong", 1),
        variety(quiet, None, faults.threads, "polling", 16),
        variety(quiet, "loop_blocked", faults.python_loop, "uvloop", "spin"),
        variety(quiet, None, faults.python_loop, "asyncio", "busy"),
        variety(slow, "gil_contention", faults.threads, "python", 2),
        variety(slow, "single_core", faults.threads, "python", 1),
        variety(slow, None, faults.threads, "serving", 8),
        *(
            variety(slow, code, faults.python_loop, library, kind)
            for library in ("asyncio", "uvloop")
            for kind, code in (
                ("sleep", "loop_blocked"),
                ("receive", "loop_blocked"),
                ("always_asleep", "loop_blocked"),
                ("idle", None),
            )
        ),
        variety(slow, "loop_blocked", faults.python_loop, "asyncio", "spin"),
        variety(slow, "loop_blocked", faults.node_loop, "sleep"),
        variety(slow, "loop_blocked", faults.node_loop, "alwaysExecFileSync"),
        variety(slow, None, faults.node_loop, "execFile"),
    ],
)
def test_varieties_of_threads_and_loops(start, code):
    with start() as pid:
        assert own(examine("--pid", pid, "--seconds", 1.5)) == [code] * bool(code)


@live
@pytest.mark.parametrize(
    ("server", "right", "too_many"),
    [
        (faults.uvicorn, 1, 2),
        (faults.node_cluster, 1, 3),
        (faults.nginx, 1, 4),
        (faults.php_fpm, 8, 30),
    ],
    ids=["uvicorn", "node", "nginx", "php-fpm"],
)
def test_other_servers_against_a_quota(server, right, too_many):
    def counted(workers):
        with server(workers, cpus=1) as pid:
            findings = examine("--pid", pid, "--seconds", 0.5)["findings"]
        return [f["measures"]["workers"] for f in findings if f["code"] == "too_many_workers"]

    assert (counted(right), counted(too_many)) == ([], [too_many])


@live
def test_workers_against_memory_are_unknown_to_another_user():
    with faults.gunicorn(3, worker_mib=60, memory=240 * MIB) as pid:
        root, nobody = examine_as_both("--pid", pid, "--seconds", 0.5)

    (finding,) = (each for each in root["findings"] if each["code"] == "too_many_workers")
    assert finding["measures"]["advised_workers"] == 2
    assert "worker_memory" in [each["what"] for each in nobody["unknown"]]
