"""python many_waits.py pool|asyncio WAITS MILLISECONDS POOL_THREADS"""

import asyncio
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


async def gathered(waits: list[float]) -> list[None]:
    return await asyncio.gather(*map(asyncio.sleep, waits))


def peak_kib() -> int:
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


if __name__ == "__main__":
    waits = [int(sys.argv[3]) / 1000] * int(sys.argv[2])
    before, began = peak_kib(), time.perf_counter()
    if sys.argv[1] == "pool":
        with ThreadPoolExecutor(int(sys.argv[4])) as pool:
            done = list(pool.map(time.sleep, waits))
    else:
        done = asyncio.run(gathered(waits))
    result = {"done": len(done), "seconds": time.perf_counter() - began}
    print(json.dumps(result | {"before_kib": before, "peak_kib": peak_kib()}))
