"""python more_threads.py none|shared THREADS SECONDS

A task hashes a block. hashlib lets go of the GIL meanwhile, so these threads use several cores.
"""

import hashlib
import json
import resource
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

BLOCK = bytes(256 * 1024)


def work(lock: threading.Lock, start: threading.Event, stop: threading.Event) -> int:
    start.wait()
    done = 0
    while not stop.is_set():
        with lock:
            hashlib.sha256(BLOCK)
        done += 1
    return done


def switches() -> int:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_nvcsw + usage.ru_nivcsw  # it had to wait, or was made to give way


if __name__ == "__main__":
    count, shared = int(sys.argv[2]), threading.Lock()
    locks = [shared if sys.argv[1] == "shared" else threading.Lock() for _ in range(count)]
    start, stop = threading.Event(), threading.Event()
    with ThreadPoolExecutor(count) as pool:
        threads = [pool.submit(work, lock, start, stop) for lock in locks]
        began, cpu, switched = time.perf_counter(), time.process_time(), switches()
        start.set()
        time.sleep(float(sys.argv[3]))
        stop.set()
    seconds = time.perf_counter() - began
    result = {
        "tasks_per_second": sum(thread.result() for thread in threads) / seconds,
        "switches_per_second": (switches() - switched) / seconds,
        "cores": (time.process_time() - cpu) / seconds,
    }
    print(json.dumps(result))
