"""python loop.py asyncio|uvloop KIND: an event loop that is held, or not, twice a second."""

import asyncio
import socket
import sys
import time
from contextlib import suppress


def compute(seconds):
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        pass


async def spin():
    compute(0.3)


async def sleep():
    time.sleep(0.3)


async def receive():
    ours, theirs = socket.socketpair()
    with ours, theirs, suppress(TimeoutError):
        ours.settimeout(0.3)
        ours.recv(1)


async def idle():
    pass


async def offloaded():
    await asyncio.to_thread(time.sleep, 0.3)


async def busy():
    while True:
        compute(0.002)
        await asyncio.sleep(0.003)


async def always_asleep():
    while True:
        time.sleep(0.2)
        await asyncio.sleep(0)


async def main():
    print("ready", flush=True)
    while True:
        await globals()[sys.argv[2]]()
        await asyncio.sleep(0.2)


__import__(sys.argv[1]).run(main())
