"""A real `dallah serve`, with metrics on, rate limits off and all else at its default."""

import secrets
import sqlite3
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from urllib.parse import quote, urlencode

import httpx

from benchmarks.commits import checkout_of
from benchmarks.peers.catalog import SHELVES, Product, searches
from benchmarks.peers.processes import ON_SERVER_CPU, SERVER_CPU, command_of, family
from benchmarks.peers.ratios import EARLIER
from benchmarks.peers.system import FORM, FRESH, Bench, Request, System, expect, listing, run
from tests.support.live import LiveShop, wait_for
from tests.support.shopping import filled
from tests.support.valkey import Valkey

CACHED_PAGES = 100
# Pages are kept by host, so a new one misses the page cache and disturbs nothing else.
MISS = {"headers": {"Host": f"{FRESH}.shop.test"}, "cache": "MISS"}


class Dallah(System):
    key, label = "dallah-postgresql", "Dallah"
    version = version("dallah")
    checkout = checkout_of()
    operations = ("cached", *System.operations)
    carts = "SELECT count(*) FROM cart_cart"
    orders = "SELECT count(*) FROM orders_order"
    jobs = "SELECT count(*) FROM outbox_job WHERE state = 'running' OR due_at <= now()"

    def prepare(self) -> None:
        url = self.bench.database.create(self.key) if self.on_postgresql else ""
        self.shop = shop = LiveShop(self.folder, url)
        self.port = shop.port
        shop.env |= {"DALLAH_RATE_LIMITS": "off", "DALLAH_METRICS_TOKEN": secrets.token_hex()}
        fill = ("benchmarks.peers.dallah_fill", len(self.bench.products))
        self.checkout.run_module(*fill, cwd=self.folder, env=shop.env)
        if url:
            shop.sql("VACUUM ANALYZE")
        rows = shop.sql("SELECT name, id, slug FROM catalog_product")
        self.ids = {name: pk for name, pk, _ in rows}
        self.paths = {name: f"/products/{quote(slug)}" for name, _, slug in rows}
        self.slugs = dict(shop.sql("SELECT name, slug FROM catalog_category"))

    def start(self) -> None:
        self.shop.serve("--workers", 1, command=[*ON_SERVER_CPU, *self.checkout.dallah])
        self.started.append(self.shop.process)
        wait_for(lambda: self.count("SELECT count(*) FROM outbox_schedule"), 120, "the worker")

    def job_pids(self) -> list[int]:
        workers = (pid for pid in family(self.shop.process.pid) if "worker" in command_of(pid))
        return [pid for worker in workers for pid in family(worker)]

    def _adding(self, product: Product, attempt: str) -> dict[str, object]:
        size = {"option0": size} if (size := product.variants[0].size) else {}
        return {"product": self.ids[product.name], "quantity": 1, "attempt": attempt, **size}

    def _listing(self, path: str, products: list[Product]) -> Request:
        return Request(path, **MISS, **listing([f'{self.paths[p.name]}"' for p in products]))

    def requests(self, operation: str) -> list[Request]:
        products = self.bench.products
        if operation == "cached":
            pages = self.requests("product")[:CACHED_PAGES]
            return [replace(page, headers={}, cache="HIT") for page in pages]
        if operation == "product":
            return [
                Request(self.paths[p.name], every=[p.name, f"{p.variants[0].riyals}.00"], **MISS)
                for p in products
            ]
        if operation == "category":
            paths = (f"/categories/{quote(self.slugs[name])}" for _, name in SHELVES)
            return [
                self._listing(path, [each for each in products if each.shelf == at])
                for at, path in enumerate(paths)
            ]
        if operation == "search":
            return [
                self._listing(f"/search?{urlencode({'q': query})}", named)
                for query, named in searches(products)
            ]
        forms = (urlencode(self._adding(each, FRESH), safe="@") for each in products)
        return [Request("/cart/add", form, FORM, status=303) for form in forms]

    def check_out(self, visitor: httpx.Client, product: Product, buyer: int) -> None:
        expect(visitor.post("/cart/add", data=self._adding(product, f"{buyer}-1")), 303)
        page = expect(visitor.get("/checkout"), 200, product.name)
        form = filled(page, phone=f"050{buyer:07}", email=f"buyer{buyer}@example.com")
        placed = expect(visitor.post("/checkout", data=form), 303)
        expect(visitor.get(placed.headers["Location"]), 200, product.name)


class EarlierDallah(Dallah):
    key = EARLIER

    def __init__(self, bench: Bench, commit: str) -> None:
        super().__init__(bench)
        self.checkout = checkout_of(commit)
        self.label, self.version = f"Dallah at {self.checkout.name}", self.checkout.name


class DallahOnSqlite(Dallah):
    key, label = "dallah-sqlite", "Dallah, SQLite"
    on_postgresql = False
    jobs = Dallah.jobs.replace("now()", "datetime('now', '+1 second')")

    def count(self, statement: str) -> int:
        return self.shop.sql(statement)[0][0]

    def in_transaction(self) -> bool:
        with closing(sqlite3.connect(self.shop.data / "shop.sqlite3", timeout=0)) as database:
            try:
                database.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                return True
        return False


class DallahWithValkey(Dallah):
    """Dallah with Valkey, whose CPU time is counted as the shop's."""

    key, label = "dallah-valkey", "Dallah, Valkey"
    operations = ("cached",)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self.valkey = Valkey(self.folder)

    def start(self) -> None:
        self.valkey.start()
        run("taskset", "-apc", SERVER_CPU, self.valkey.process.pid)
        self.shop.env["DALLAH_CACHE_URL"] = self.valkey.url
        super().start()

    def pids(self) -> list[int]:
        return [*super().pids(), self.valkey.process.pid]

    def stop(self) -> None:
        super().stop()
        if self.valkey.process:
            self.valkey.kill()
