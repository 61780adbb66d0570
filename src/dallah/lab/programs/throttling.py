"""python throttling.py THREADS SECONDS

Each thread answers requests of 5 ms of CPU time, back to back. hashlib lets go of the GIL, so
the threads run side by side.
"""

import hashlib
import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor

BLOCK = bytes(256 * 1024)
latencies: list[float] = []
slices: list[tuple[float, float]] = []  # when a block was done, and the CPU time that it took


def serve(until: float) -> None:
    spent = time.thread_time()
    while (began := time.monotonic()) < until:
        enough = spent + 0.005
        while spent < enough:
            hashlib.sha256(BLOCK)
            before, spent = spent, time.thread_time()
            slices.append((time.monotonic(), spent - before))
        latencies.append((time.monotonic() - began) * 1000)


if __name__ == "__main__":
    threads, began, cpu = int(sys.argv[1]), time.monotonic(), time.process_time()
    until = began + float(sys.argv[2])
    print(json.dumps({"until": until}), flush=True)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(serve, [until] * threads))
    cores = (time.process_time() - cpu) / (time.monotonic() - began)
    cuts = statistics.quantiles(latencies, n=100, method="inclusive")
    print(json.dumps({"cores": cores, "p50_ms": cuts[49], "p99_ms": cuts[98], "slices": slices}))
