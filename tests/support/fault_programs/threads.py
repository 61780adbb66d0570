"""python threads.py KIND COUNT: threads that work in one way until the process is killed."""

import hashlib
import os
import sys
import threading
import time

DATA = bytes(1 << 20)  # hashlib lets go of the GIL for this much
LOCK, NEVER = threading.Lock(), threading.Event()


def python():
    sum(number * number for number in range(2000))


def native():
    hashlib.sha256(DATA).digest()


def locked():
    with LOCK:
        native()
    time.sleep(0.0002)  # or the same thread takes the lock straight back


def polling():
    NEVER.wait(0.005)


def serving():
    until = time.thread_time() + 0.001
    while time.thread_time() < until:
        pass
    time.sleep(0.02)


def ping_pong():
    here, there = os.pipe(), os.pipe()
    threading.Thread(target=_echo, args=[there[0], here[1]], daemon=True).start()
    os.write(there[1], b".")
    _echo(here[0], there[1])


def _echo(source, sink):
    while True:
        os.write(sink, os.read(source, 1))


def repeat(step):
    while True:
        step()


step, count = globals()[sys.argv[1]], int(sys.argv[2])
print("ready", flush=True)
for _ in range(count - 1):
    threading.Thread(target=repeat, args=[step], daemon=True).start()
repeat(step)
