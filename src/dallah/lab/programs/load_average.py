"""python load_average.py nothing|disk|compute TASKS SECONDS FOLDER

The disk's tasks read one nameless file of 32 MiB, past the page cache.
"""

import fcntl
import hashlib
import json
import mmap
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

BLOCK, BLOCKS = 2 * 2**20, 16
stop = threading.Event()


def compute() -> None:
    block = bytes(BLOCK)
    while not stop.is_set():
        hashlib.sha256(block)  # it lets go of the GIL, so every thread wants a CPU


def read(file: int) -> None:
    block, turn = mmap.mmap(-1, BLOCK), 0  # aligned, as direct reads must be
    while not stop.is_set():
        os.preadv(file, [block], turn % BLOCKS * BLOCK)
        turn += 1


def load() -> float:
    return float(Path("/proc/loadavg").read_text().split()[0])


def state(thread: threading.Thread) -> str:
    return Path(f"/proc/self/task/{thread.native_id}/stat").read_text().rpartition(") ")[2][0]


def watch(threads: list[threading.Thread], seconds: float) -> dict[str, float]:
    for thread in threads:
        thread.start()
    before, began, cpu = load(), time.monotonic(), time.process_time()
    looks: list[str] = []
    while (left := began + seconds - time.monotonic()) > 0:
        looks.append("".join(map(state, threads)))
        time.sleep(min(left, 0.05))
    return {
        "load_before": before,
        "load_after": load(),
        "cores": (time.process_time() - cpu) / (time.monotonic() - began),
        "runnable": "".join(looks).count("R") / len(looks),
        "uninterruptible": "".join(looks).count("D") / len(looks),
    }


def main(work: str, tasks: int, seconds: float, folder: str) -> None:
    if work == "disk":
        file, name = tempfile.mkstemp(dir=folder)
        Path(name).unlink()
        for _ in range(BLOCKS):
            os.write(file, os.urandom(BLOCK))
        os.fsync(file)
        fcntl.fcntl(file, fcntl.F_SETFL, os.O_DIRECT)
        threads = [threading.Thread(target=read, args=[file]) for _ in range(tasks)]
    else:
        threads = [threading.Thread(target=compute) for _ in range(tasks)]
    try:
        print(json.dumps(watch(threads, seconds)))
    finally:
        stop.set()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), sys.argv[4])
