"""python cpu_bound.py sequence|threads|processes TASKS STEPS"""

import json
import multiprocessing
import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor


def compute(steps: int) -> int:
    total = 0
    for step in range(steps):
        total = (total * 31 + step) % 1_000_003
    return total


def run(way: str, tasks: list[int]) -> int:
    if way == "threads":
        with ThreadPoolExecutor(len(tasks)) as threads:
            return sum(threads.map(compute, tasks))
    if way == "processes":
        with ProcessPoolExecutor(len(tasks), multiprocessing.get_context("fork")) as processes:
            return sum(processes.map(compute, tasks))
    return sum(map(compute, tasks))


def cpu_seconds() -> float:
    return sum(os.times()[:4])  # ours and our children's


if __name__ == "__main__":
    way, tasks = sys.argv[1], [int(sys.argv[3])] * int(sys.argv[2])
    began, cpu = time.perf_counter(), cpu_seconds()
    answer = run(way, tasks)
    seconds, cpu = time.perf_counter() - began, cpu_seconds() - cpu
    print(json.dumps({"seconds": seconds, "cores": cpu / seconds, "answer": answer}))
