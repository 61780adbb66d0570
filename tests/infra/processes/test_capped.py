import os
import re
import signal
import threading
from functools import partial
from operator import methodcaller

import pytest

from dallah.infra.processes.capped import (
    Cap,
    CapBusy,
    OverCap,
    ServerOutOfMemory,
    run_capped,
    scratch_file,
)

SMALL = Cap("test", megabytes=64, cpu_seconds=1)


def test_work_within_the_cap_gives_its_result_or_its_error():
    assert len(run_capped(partial(bytearray, 2**20), cap=SMALL)) == 2**20
    with pytest.raises(ValueError, match="invalid literal"):
        run_capped(partial(int, "x"), cap=SMALL)


@pytest.mark.parametrize(
    "work",
    [
        partial(eval, "len(bytearray(100 * 2**20))"),
        partial(re.match, "(a+)+b", "a" * 99),
        partial(signal.raise_signal, signal.SIGSEGV),
    ],
    ids=["memory", "time", "crash"],
)
def test_work_that_passes_the_cap_is_stopped(work):
    with pytest.raises(OverCap) as raised:
        run_capped(work, cap=SMALL)

    assert raised.type is OverCap


def test_a_kill_by_the_kernel_is_told_from_passing_the_cap():
    with pytest.raises(ServerOutOfMemory):
        run_capped(partial(signal.raise_signal, signal.SIGKILL), cap=SMALL)


def test_a_signal_that_stops_the_shop_lets_the_work_finish():
    assert run_capped(partial(signal.raise_signal, signal.SIGTERM), cap=SMALL) is None


def test_a_scratch_file_is_shared_with_the_child():
    with scratch_file() as file:
        file.write(b"parent, ")
        run_capped(partial(methodcaller("write", b"child"), file), cap=SMALL)

        file.seek(0)
        assert file.read() == b"parent, child"


def test_one_child_runs_at_a_time(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    first = threading.Thread(target=partial(run_capped, pipe.read_bytes, cap=SMALL))
    first.start()

    with pipe.open("wb"), pytest.raises(CapBusy):  # it opens once the first child is running
        run_capped(int, cap=SMALL, wait_seconds=0)

    first.join()
    assert run_capped(int, cap=SMALL, wait_seconds=0) == 0


def test_the_child_yields_the_cpu_to_its_parent():
    assert run_capped(partial(os.nice, 0)) == min(os.nice(0) + 5, 19)
