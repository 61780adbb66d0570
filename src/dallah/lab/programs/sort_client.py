"""python sort_client.py PORT NUMBERS alone|inline|chunks|thread|off-loop SECONDS

Light requests leave on schedule, answered or not, as visitors do. A client that waited for each
reply would send only one into a stall, and miss it.
"""

import asyncio
import json
import statistics
import sys
import time

RATE = 200  # light requests a second
REST = 0.3  # seconds between two sorts


async def get(port: int, path: str) -> bytes:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(f"GET {path} HTTP/1.0\r\n\r\n".encode())
    reply = await reader.read()
    writer.close()
    return reply.partition(b"\r\n\r\n")[2]


async def timed(port: int, path: str, due: float) -> float:
    await asyncio.sleep(due - time.monotonic())
    await get(port, path)
    return (time.monotonic() - due) * 1000


async def main(port: int, count: int, way: str, seconds: float) -> None:
    began = time.monotonic() + 0.05
    dues = [began + number / RATE for number in range(int(seconds * RATE))]
    light = asyncio.gather(*(timed(port, "/light", due) for due in dues))
    sorts: list[float] = []
    while way != "alone" and (not sorts or time.monotonic() + REST < dues[-1]):
        sorts.append(await timed(port, f"/{way}", time.monotonic() + REST))
    cuts = statistics.quantiles(await light, n=100, method="inclusive")
    result = {"p50_ms": cuts[49], "p99_ms": cuts[98], "sort_ms": None, "correct": None}
    if sorts:
        numbers = [1]
        while len(numbers) < count:
            numbers.append(numbers[-1] * 48271 % 2147483647)
        result["correct"] = json.loads(await get(port, f"/{way}?all")) == sorted(numbers)
        result["sort_ms"] = statistics.median(sorts)
    print(json.dumps(result))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3], float(sys.argv[4])))
