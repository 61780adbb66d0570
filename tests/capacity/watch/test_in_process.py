import asyncio
import time

import pytest
import uvloop

from dallah.capacity.watch import WatchStallsMiddleware, watch_stalls
from tests.support.watching import line_of

LOOPS = pytest.mark.parametrize("run", [asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])


async def block():
    time.sleep(0.4)  # here


def ours(stalls):
    """A collection of the whole test process's heap is a true stall too."""
    return [(s.file, s.line, s.cause) for s in stalls if s.cause != "garbage_collection"]


HERE = [(__file__, line_of(__file__, "here"), "sleep")]


@LOOPS
def test_inside_a_loop_only_the_with_block_is_watched(run, caplog):
    async def main():
        with watch_stalls() as watch:
            await block()
        time.sleep(0.15)
        await asyncio.sleep(0.02)
        return watch

    watch = run(main())

    assert ours(watch.blocks) == HERE
    assert watch.report()["lag_ms"]["max"] >= 350
    assert f"test_in_process.py:{HERE[0][1]} in block (sleeping" in caplog.text


@LOOPS
def test_around_a_loop_the_time_outside_it_is_no_stall(run):
    told = []

    with watch_stalls(on_stall=told.append) as watch:
        time.sleep(0.15)
        run(block())
        time.sleep(0.15)

    assert ours(watch.blocks) == ours(told) == HERE


def test_the_middleware_passes_the_request_on_and_survives_a_failing_callback(caplog):
    calls = []

    async def app(*arguments):
        calls.append(arguments)
        await block()

    middleware = WatchStallsMiddleware(app, on_stall=lambda _stall: 1 / 0)

    async def serve():
        await middleware({"type": "http"}, "receive", "send")
        await asyncio.sleep(0.05)

    uvloop.run(serve())

    assert calls == [({"type": "http"}, "receive", "send")]
    assert ours(middleware.watch.blocks) == HERE
    assert "on_stall failed" in caplog.text


def test_a_threshold_in_seconds_is_refused():
    with pytest.raises(ValueError, match="milliseconds"), watch_stalls(threshold_ms=0.1):
        pass
