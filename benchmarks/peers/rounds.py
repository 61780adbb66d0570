"""The order of a run: set up, weigh each system alone, warm all up, then take turns."""

import os
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from signal import SIGCONT

from benchmarks.peers.load import Load
from benchmarks.peers.measuring import Tally, finish_jobs, hold, idle_megabytes, take_turn
from benchmarks.peers.nginx import Nginx
from benchmarks.peers.processes import LOAD_CPUS, send
from benchmarks.peers.system import OPERATIONS, System

_BEGAN = time.monotonic()


def say(text: str) -> None:
    print(f"{time.monotonic() - _BEGAN:4.0f} s  {text}", file=sys.stderr, flush=True)


def measure(systems: list[System], wanted: list[str], rounds: int, seconds: float) -> dict:
    found = {}
    say("Setting up. The first run also installs and fills the peers, which takes minutes.")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda system: system.prepare(), systems))
    os.sched_setaffinity(0, LOAD_CPUS)
    for system in systems:
        found[system.key] = {"label": system.label, "version": system.version, "operations": {}}
        # Alone, since PSS divides a library among all the processes that have it loaded.
        if "memory" in wanted and "memory" in system.measures():
            system.start()
            found[system.key]["idle_megabytes"] = idle_megabytes(system)
            system.stop()
    operations = [name for name in OPERATIONS if name in wanted]
    running = [system for system in systems if set(system.operations) & set(operations)]
    for system in running:
        say(f"Starting {system.label}")
        _start(system, running[0])
    loads = [Load(each, name) for name in operations for each in running if name in each.operations]
    say("Warming up")
    for load in loads:
        take_turn(load, load.system.warm_up_seconds, Tally(), Tally())
    tallies: dict[tuple[str, str], Tally] = defaultdict(Tally)
    for number in range(rounds):
        say(f"Round {number + 1} of {rounds}")
        for load in loads[:: -1 if number % 2 else 1]:  # there and back, which cancels a drift
            key = load.system.key
            take_turn(load, seconds, tallies[key, load.operation], tallies[key, "jobs"])
    for (key, operation), tally in tallies.items():
        if tally.turns:
            found[key]["operations"][operation] = tally.figures()
    return found


def _start(system: System, first: System) -> None:
    if isinstance(system, Nginx):
        send(first.pids(), SIGCONT)
        system.copy_pages_of(first)
        hold(first, first.pids())
    system.start()
    system.make_ready()
    finish_jobs(system)
    hold(system, system.pids())
