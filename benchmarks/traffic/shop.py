"""A stocked shop on SQLite, served on one CPU while this process keeps to another."""

import heapq
import os
import secrets
import signal
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import itemgetter
from pathlib import Path
from random import Random

from benchmarks.commits import checkout_of
from benchmarks.peers.processes import LOAD_CPUS, ON_SERVER_CPU, SERVER_CPU, cpu_seconds, family
from benchmarks.traffic.arrivals import Ask, Generator, Reply
from benchmarks.traffic.shoppers import Shoppers
from dallah.loadtest.discovery import discover
from dallah.loadtest.target import Target
from tests.support.live import LiveShop, wait_for


class Shop(LiveShop):
    def __init__(self, folder: Path, products: int, commit: str) -> None:
        super().__init__(folder, "")
        if SERVER_CPU in LOAD_CPUS:
            raise SystemExit("This needs two CPUs: one for the shop, and one for its shoppers.")
        os.sched_setaffinity(0, LOAD_CPUS)
        self.checkout = checkout = checkout_of(commit)
        self.command = [*ON_SERVER_CPU, *checkout.dallah]
        self.env |= {"DALLAH_RATE_LIMITS": "off", "DALLAH_METRICS_TOKEN": secrets.token_hex()}
        checkout.run_module("benchmarks.peers.dallah_fill", products, cwd=folder, env=self.env)
        # From a server of its own, so that the one measured starts cold.
        catalog = discover(Target(self.serve().url))
        self.stop()
        Random(8).shuffle(catalog.products)  # noqa: S311 (popularity has nothing to do with age)
        self.catalog, self.shoppers = catalog, Shoppers(catalog, self.port)

    def offer(
        self, *stages: tuple[float, float], beside: Iterable[tuple[float, Ask]] = ()
    ) -> list[Reply]:
        """Send the shoppers' requests, at each stage's rate for its seconds, and those `beside`."""
        plan = heapq.merge(beside, self.shoppers.plan(*stages), key=itemgetter(0))
        return Generator(self.port).run(plan)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def count(self, rows: str) -> int:
        return self.sql(f"SELECT count(*) FROM {rows}")[0][0]  # noqa: S608

    def jobs_waiting(self) -> int:
        return self.count("outbox_job WHERE state = 'waiting' AND due_at < datetime('now')")

    def finish_jobs(self) -> None:
        wait_for(lambda: not self.jobs_waiting(), 120, "the jobs")

    def cpu_seconds(self) -> float:
        return cpu_seconds(family(self.process.pid))


@contextmanager
def stocked_shop(products: int, commit: str = "") -> Iterator[Shop]:
    """It runs this checkout's code, or that of `commit`."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up
    # Not in /tmp, which may be memory: an order waits for a real disk.
    with tempfile.TemporaryDirectory(prefix="dallah-benchmark-", dir="/var/tmp") as folder:
        shop = Shop(Path(folder), products, commit)
        try:
            yield shop
        finally:
            shop.kill()
