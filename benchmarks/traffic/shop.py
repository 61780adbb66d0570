"""A stocked shop on SQLite, served on one CPU while this process keeps to another."""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from benchmarks.peers.processes import LOAD_CPUS, ON_SERVER_CPU, SERVER_CPU, cpu_seconds, family
from benchmarks.traffic.arrivals import Generator, Reply
from benchmarks.traffic.shoppers import Shoppers
from dallah.loadtest.discovery import discover
from dallah.loadtest.target import Target
from tests.support.live import DALLAH, LiveShop, wait_for


class Shop(LiveShop):
    def __init__(self, folder: Path, products: int) -> None:
        super().__init__(folder, "")
        if SERVER_CPU in LOAD_CPUS:
            raise SystemExit("This needs two CPUs: one for the shop, and one for its shoppers.")
        os.sched_setaffinity(0, LOAD_CPUS)
        self.command = [*ON_SERVER_CPU, *DALLAH]
        self.env |= {"DALLAH_RATE_LIMITS": "off", "DALLAH_METRICS_TOKEN": secrets.token_hex()}
        subprocess.run(  # noqa: S603
            [sys.executable, "-m", "benchmarks.peers.dallah_fill", str(products)],
            cwd=folder,
            env=self.env | {"PYTHONPATH": str(Path(__file__).parents[2])},
            stderr=subprocess.DEVNULL,
            check=True,
        )
        # From a server of its own, so that the one measured starts cold.
        catalog = discover(Target(self.serve().url))
        self.stop()
        Random(8).shuffle(catalog.products)  # noqa: S311 (popularity has nothing to do with age)
        self.catalog, self._shoppers = catalog, Shoppers(catalog, self.port)

    def offer(self, *stages: tuple[float, float]) -> list[Reply]:
        return Generator(self.port).run(self._shoppers.plan(*stages))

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
def stocked_shop(products: int) -> Iterator[Shop]:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up
    # Not in /tmp, which may be memory: an order waits for a real disk.
    with tempfile.TemporaryDirectory(prefix="dallah-benchmark-", dir="/var/tmp") as folder:
        shop = Shop(Path(folder), products)
        try:
            yield shop
        finally:
            shop.kill()
