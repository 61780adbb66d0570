"""python guilty.py asyncio|uvloop KIND...: stalls in each way named. Runs on Python 3.8 too.

Each guilty line ends in a comment with its name, which is how the tests find it.
"""

# ruff: noqa: E701
# fmt: off

import asyncio
import fractions
import gc
import json
import os
import random
import re
import socket
import subprocess
import sys
import threading
import time
import timeit
from functools import partial

SECONDS = 0.2


def sized(make, work):
    """Data on which `work` takes about SECONDS on this machine, made before the loop starts."""
    size = 20_000
    while True:
        data = make(size)
        # The quickest of three, since one slow timing would make a stall too short to be one.
        took = min(timeit.repeat(partial(work, data), timer=time.thread_time, repeat=3, number=1))
        if took > SECONDS / 5:
            return make(int(size * SECONDS / took))
        size *= 2


def floats(size):
    return [random.random() for _ in range(1000)] * (size // 1000)


async def spin():
    end = time.monotonic() + SECONDS
    while time.monotonic() < end: pass  # spin


async def sleep():
    time.sleep(SECONDS)  # sleep


async def blocking_socket():
    ours, theirs = socket.socketpair()
    threading.Timer(SECONDS, theirs.send, [b"x"]).start()
    ours.recv(1)  # blocking_socket


async def child_process():
    subprocess.run(["sleep", str(SECONDS)], check=True)  # child_process


async def sort():
    ordered = sorted(DATA["sort"])  # sort
    await asyncio.sleep(0)
    return ordered


async def dumps():
    return json.dumps(DATA["dumps"])  # dumps


async def loads():
    return json.loads(DATA["loads"])  # loads


async def regex():
    re.search("[ab]{1,40}c", DATA["regex"])  # regex


async def operator():
    found = -1 in DATA["operator"]  # operator
    await asyncio.sleep(0)
    return found


async def library():
    sum(map(fractions.Fraction, DATA["library"]))  # library


async def two_lines():
    ordered = sorted(DATA["sort"])  # first_line
    text = json.dumps(DATA["dumps"])  # second_line
    again = sorted(DATA["sort"])  # third_line
    return ordered, text, again


async def nothing():
    pass


async def chain():
    end = time.monotonic() + SECONDS
    while time.monotonic() < end: await nothing()  # chain


async def callback():
    def blocks():
        time.sleep(SECONDS)  # callback

    asyncio.get_running_loop().call_soon(blocks)


async def chatty():
    sink, end = os.open(os.devnull, os.O_WRONLY), time.monotonic() + SECONDS
    while time.monotonic() < end: sum(range(DATA["chatty"])), os.write(sink, b".")  # chatty


async def collection():
    gc.collect()  # collection


async def other_thread():
    def sorts():
        sorted(DATA["sort"]), time.sleep(0.05)  # other_thread

    await asyncio.get_running_loop().run_in_executor(None, sorts)


MAKERS = {
    "sort": lambda: sized(floats, sorted),
    "dumps": lambda: sized(floats, json.dumps),
    "loads": lambda: sized(lambda n: "[" + "1.234567890123e-200," * n + "1]", json.loads),
    "regex": lambda: sized(lambda n: "a" * n, re.compile("[ab]{1,40}c").search),
    "operator": lambda: sized(lambda n: [1.5] * n, lambda data: -1 in data),
    "library": lambda: sized(
        lambda n: ["1/3"] * (n // 4), lambda data: sum(map(fractions.Fraction, data))
    ),
    "chatty": lambda: len(sized(range, sum)) // 200,
    "collection": lambda: [[sys] * 1_000_000 for _ in range(40)],
}
NEEDS = {"two_lines": ["sort", "dumps"], "other_thread": ["sort"]}
needed = {name for kind in sys.argv[2:] for name in NEEDS.get(kind, [kind])}
DATA = {name: make() for name, make in MAKERS.items() if name in needed}
gc.collect()  # now, and not in the middle of another kind


async def main():
    for number, kind in enumerate(sys.argv[2:]):
        if number:  # so that the first is at the very start, and the last at the very end
            await asyncio.sleep(0.05)
        await globals()[kind]()


__import__(sys.argv[1]).run(main())
