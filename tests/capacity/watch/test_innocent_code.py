"""Lag for which no line is to blame."""

import os
import signal
import sys
import time

import pytest

from tests.support.cgroups import cgroup
from tests.support.watching import PROGRAMS, line_of, program, until, watch, watching

pytestmark = pytest.mark.quiet

BUSY = {
    "asyncio": [sys.executable, PROGRAMS / "busy.py", "asyncio"],
    "uvloop": [sys.executable, PROGRAMS / "busy.py", "uvloop"],
    "node": ["node", PROGRAMS / "busy.cjs"],
}


@pytest.mark.parametrize("runtime", BUSY)
def test_a_busy_loop_of_1_ms_callbacks_is_no_stall(tmp_path, runtime):
    run = watch(tmp_path, *BUSY[runtime], 1, 0.7)

    assert (run.blocks, run.report["watched"]) == ([], True)
    assert run.report["lag_ms"]["p50"] < 10
    assert "no stalls" in run.stderr


@pytest.mark.parametrize("runtime", BUSY)
def test_hundreds_of_them_in_each_turn_are_lag_but_no_stall(tmp_path, runtime):
    run = watch(tmp_path, *BUSY[runtime], 300, 1)

    assert run.blocks == []
    assert run.report["lag_ms"]["max"] > 250


@pytest.mark.parametrize("runtime", ["asyncio", "node"])
def test_a_stopped_process_is_not_stalled(tmp_path, runtime):
    with watching(tmp_path, *BUSY[runtime], 1, 1.2) as run:
        until(lambda: run.stdout)
        time.sleep(0.1)
        os.killpg(run.process.pid, signal.SIGSTOP)
        time.sleep(0.6)
        os.killpg(run.process.pid, signal.SIGCONT)
        run.finish()

    assert (run.blocks, run.report["pauses"]) == ([], [])
    assert run.report["lag_ms"]["max"] < 300


@pytest.mark.parametrize("runtime", ["asyncio", "node"])
def test_a_real_cpu_quota_is_named_instead_of_the_code(tmp_path, runtime):
    with (
        cgroup(cpus=0.15) as group,
        watching(
            tmp_path, *group.command([*BUSY[runtime], 1, 2]), options=["--threshold=60"]
        ) as run,
    ):
        run.finish()

    assert run.blocks == []
    assert "cpu_throttled" in {pause["cause"] for pause in run.report["pauses"]}
    assert "CPU throttled" in run.stderr


def test_guilty_code_is_still_named_under_a_quota(tmp_path):
    app = program(
        tmp_path,
        "app.py",
        """
        import asyncio, time
        async def main():
            end = time.thread_time() + 0.3
            while time.thread_time() < end: pass  # here
        asyncio.run(main())
        """,
    )

    with cgroup(cpus=0.4) as group:
        run = watch(tmp_path, *group.command([sys.executable, app]))

    assert run.places() == [(str(app), line_of(app, "here"))]
    assert (run.blocks[0]["cause"], run.blocks[0]["throttled"]) == ("computing", True)
    assert "held back by the CPU quota" in run.stderr
