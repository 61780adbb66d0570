"""python sort_server.py SORT_MILLISECONDS

GET /light answers at once. /inline, /chunks, /thread and /off-loop sort the same numbers, and
answer with the smallest, or with all of them after `?all`.
"""

import asyncio
import heapq
import json
import multiprocessing
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice

CHUNK, FEWEST, MOST = 2000, 30_000, 1_500_000
NUMBERS: list[int] = []
POOL = ProcessPoolExecutor(1, multiprocessing.get_context("fork"))  # it inherits NUMBERS


def at_once(keep: int) -> list[int]:
    return sorted(NUMBERS)[:keep]


async def in_chunks(keep: int) -> list[int]:
    runs = []
    for at in range(0, len(NUMBERS), CHUNK):
        runs.append(sorted(NUMBERS[at : at + CHUNK]))
        await asyncio.sleep(0)
    # Sorted chunks, end to end, are not a sorted list. They are merged, also in chunks.
    merged, result = heapq.merge(*runs), list[int]()
    while chunk := list(islice(merged, CHUNK)):
        result += chunk
        await asyncio.sleep(0)
    return result[:keep]


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    request = await reader.readuntil(b"\r\n\r\n")
    route, _, query = request.split()[1].decode().partition("?")
    keep, answer = len(NUMBERS) if query == "all" else 1, []
    if route == "/inline":
        answer = at_once(keep)
    elif route == "/chunks":
        answer = await in_chunks(keep)
    elif route == "/thread":
        answer = await asyncio.to_thread(at_once, keep)
    elif route == "/off-loop":
        answer = await asyncio.wrap_future(POOL.submit(at_once, keep))
    writer.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(answer).encode())
    writer.close()


def fill(seconds: float) -> None:
    """With as many numbers as take that long to sort here."""
    count: float = FEWEST
    for _ in range(3):
        NUMBERS[:] = [1]
        while len(NUMBERS) < count:
            NUMBERS.append(NUMBERS[-1] * 48271 % 2147483647)
        began = time.process_time()
        at_once(1)
        count *= (seconds / (time.process_time() - began)) ** 0.85
        count = min(max(count, FEWEST), MOST)


async def main() -> None:
    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=1024)
    port = server.sockets[0].getsockname()[1]
    print(json.dumps({"port": port, "numbers": len(NUMBERS)}), flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    fill(int(sys.argv[1]) / 1000)
    POOL.submit(at_once, 1).result()
    asyncio.run(main())
