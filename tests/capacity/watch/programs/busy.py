"""python busy.py asyncio|uvloop TASKS SECONDS: a full loop in which every callback takes 1 ms."""

import asyncio
import sys
import time


async def work(until):
    while time.monotonic() < until:
        end = time.monotonic() + 0.001
        while time.monotonic() < end:
            pass
        await asyncio.sleep(0)


async def main():
    print("ready", flush=True)
    until = time.monotonic() + float(sys.argv[3])
    await asyncio.gather(*(work(until) for _ in range(int(sys.argv[2]))))


__import__(sys.argv[1]).run(main())
