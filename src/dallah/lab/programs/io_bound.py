"""python io_bound.py sequence|threads|asyncio WAITS SECONDS"""

import asyncio
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor


async def gathered(waits: list[float]) -> list[None]:
    return await asyncio.gather(*map(asyncio.sleep, waits))


def run(way: str, waits: list[float]) -> list[None]:
    if way == "threads":
        with ThreadPoolExecutor(len(waits)) as threads:
            return list(threads.map(time.sleep, waits))
    if way == "asyncio":
        return asyncio.run(gathered(waits))
    return list(map(time.sleep, waits))


if __name__ == "__main__":
    began, cpu = time.perf_counter(), time.process_time()
    done = run(sys.argv[1], [float(sys.argv[3])] * int(sys.argv[2]))
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    print(json.dumps({"done": len(done), "seconds": seconds, "cpu_ms": cpu * 1000}))
