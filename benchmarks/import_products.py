"""How long does a large import take, in how much memory, and do orders go on meanwhile?

python -m benchmarks.import_products [--rows 100000] [--all] [--only TEXT] [--database postgresql]
    [--against COMMIT]

With --against, that commit runs each case too, just before this checkout does.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import httpx

from benchmarks.checkout_and_mail import ORDER
from benchmarks.commits import Checkout, checkout_of
from benchmarks.search_speed import Catalog
from dallah.infra.spreadsheets.xlsx import xlsx_chunks
from tests.support.live import LiveShop
from tests.support.postgres import Postgres

# `dallah`, which also notes how long each of its transactions lasts, its peak memory and its CPU.
TIMED = """
import atexit, json, os, re, time
from pathlib import Path
from django.db.transaction import Atomic
from dallah.cli.main import main

enter, leave, depth, held = Atomic.__enter__, Atomic.__exit__, [], [0]
def entering(self):
    enter(self)
    depth.append(time.perf_counter())
def leaving(self, *error):
    leave(self, *error)
    began = depth.pop()
    held.extend([] if depth else [time.perf_counter() - began])
def note():
    peak = re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]
    Path("timed.json").write_text(json.dumps([max(held), int(peak), sum(os.times()[:4])]))
Atomic.__enter__, Atomic.__exit__ = entering, leaving
atexit.register(note)
main()
"""
THINGS = ["قهوة", "إبريق", "فنجان", "دلة", "عطر", "بخور", "تمر", "شاي", "كوب", "مبخرة", "صينية"]
KINDS = ["عربية", "فاخر", "نحاس", "ذهبي", "محمص", "كبير", "صغير", "أصلي", "يدوي", "مطحون"]
SHOPIFY = (
    "Handle,Title,Body (HTML),Type,Status,Option1 Name,Option1 Value,Variant SKU,Variant Grams,"
    "Variant Inventory Tracker,Variant Inventory Qty,Variant Price,Image Src"
)
SHOPIFY_ORDERS = (
    "Name,Email,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,"
    "Financial Status,Fulfillment Status,Currency,Total,Id,"
    "Shipping Name,Shipping Address1,Shipping City,Shipping Country,Shipping Phone"
)
SHOPIFY_CUSTOMERS = (
    "Customer ID,First Name,Last Name,Email,Accepts Email Marketing,Default Address Address1,"
    "Default Address City,Default Address Country Code,Default Address Phone,Phone,"
    "Accepts SMS Marketing,Total Orders,Tags"
)

Rows = Iterator[list[str | int]]


class Case(NamedTuple):
    label: str
    suffix: str
    count: int
    rows: Callable[[int], Rows] | None  # without any, the case is an export


class Result(NamedTuple):
    seconds: float
    cells: list[str]


def words(chance: random.Random, count: int) -> str:
    return " ".join(chance.choice(KINDS if at % 2 else THINGS) for at in range(count))


def simple_rows(count: int, raised: int = 0) -> Rows:
    """Generate rows whose names repeat, as in real catalogs, so that slugs need numbers."""
    chance = random.Random(1)  # noqa: S311
    yield ["sku", "name", "price", "stock", "category"]
    for n in range(count):
        name = f"{words(chance, 4)} {chance.choice((250, 500, 1000))} غرام"
        yield [f"S{n:06}", name, 10 + n % 900 + raised, 1 + n % 50 + raised, words(chance, 2)]


def shopify_rows(count: int) -> Rows:
    chance = random.Random(1)  # noqa: S311
    yield [*SHOPIFY.split(",")]
    for n in range(count):
        own, picture = [""] * 5, ""
        if n % 4 == 0:
            own = [
                words(chance, 4),
                f"<p>{words(chance, 60)}</p>",
                words(chance, 2),
                "active",
                "الحجم",
            ]
            picture = f"https://pictures.invalid/{n}.jpg"
        yield [
            f"p-{n // 4}",
            *own,
            str(n % 4),
            f"S{n:06}",
            250,
            "shopify",
            5,
            10 + n % 900,
            picture,
        ]


def long_shopify_rows(count: int) -> Rows:
    """As `shopify_rows`, with some 200 words of HTML to a product, from a vocabulary of 40,000."""
    phrases = iter(Catalog(count // 4 * 40 + 40).names)

    def text(parts: int) -> str:
        return "، ".join(" ".join(next(phrases)) for _ in range(parts))

    for at, row in enumerate(shopify_rows(count)):
        if at and row[2]:
            items = "".join(f"<li><strong>{text(1)}:</strong> {text(2)}</li>" for _ in range(6))
            row[1:3] = text(1), f'<p dir="rtl">{text(12)}.</p><ul>{items}</ul><p>{text(9)}.</p>'
        yield row


def customer_rows(count: int) -> Rows:
    chance = random.Random(1)  # noqa: S311
    yield [*SHOPIFY_CUSTOMERS.split(",")]
    for n in range(count):
        person = [7_000_000 + n, words(chance, 1), words(chance, 2), f"buyer{n}@example.com"]
        yield [*person, "yes", f"شارع {n}", "Riyadh", "SA", *[f"+96650{n:07}"] * 2, "no", 3, "vip"]


def order_rows(count: int) -> Rows:
    """Generate Shopify's export of orders of two items each, about three for each buyer."""
    chance = random.Random(1)  # noqa: S311
    yield [*SHOPIFY_ORDERS.split(",")]
    for n in range(count):
        buyer, total = chance.randrange(count // 3), 10 + n % 900
        day = f"202{n % 6}-{1 + n % 12:02}-{1 + n % 28:02} 14:31:05 +0300"
        address = [words(chance, 2), f"شارع {buyer}", "Riyadh", "SA", f"050{buyer:07}"]
        first, second = ([day, 1, words(chance, 3), total, f"S{n + at:06}"] for at in (0, 1))
        order = [f"#{1001 + n}", f"buyer{buyer}@example.com"]
        yield [*order, *first, "paid", "fulfilled", "SAR", 2 * total, 5_000_000 + n, *address]
        yield [*order, *second]


def write(path: Path, rows: Rows) -> None:
    if path.suffix == ".xlsx":
        os.environ["DALLAH_DATA"] = str(path.parent)  # the writer keeps its scratch files there
        (path.parent / "run").mkdir(exist_ok=True)
        path.write_bytes(b"".join(xlsx_chunks(rows, title="Products")))
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)


def place_orders(shop: LiveShop, stop: threading.Event, results: list[tuple[bool, float]]) -> None:
    while not stop.wait(0.2):
        started = time.perf_counter()
        try:
            reply = shop.http.post(
                "/api/v1/orders", json=ORDER, headers={"Idempotency-Key": uuid4().hex}
            )
            placed = reply.status_code == 201
        except httpx.HTTPError:
            placed = False
        results.append((placed, time.perf_counter() - started))


def measure(shop: LiveShop, case: Case, file: Path) -> Result | None:
    """Return None if the shop does not take the whole file."""
    stop, orders = threading.Event(), list[tuple[bool, float]]()
    buyer = threading.Thread(target=place_orders, args=(shop, stop, orders))
    buyer.start()
    started = time.perf_counter()
    action = ["import", "--no-images"] if case.rows else ["export"]
    command = [shop.command[0], "-c", TIMED, *action, str(file), "--json"]
    try:
        done = subprocess.run(  # noqa: S603
            command, cwd=shop.folder, env=shop.env, stdout=subprocess.PIPE, check=False
        )
        seconds = time.perf_counter() - started
    finally:
        stop.set()
        buyer.join()
    report = {} if done.returncode else json.loads(done.stdout)
    if max(report.get(name, 0) for name in ("orders", "customers", "variants")) < case.count:
        return None
    held, kilobytes, cpu = json.loads((shop.folder / "timed.json").read_text())
    failed, slowest = sum(not placed for placed, _ in orders), max(each for _, each in orders)
    cells = [f"{seconds:.1f} s", f"{cpu:.1f} s", f"{kilobytes / 1024:.0f} MB"]
    cells += [f"{held * 1000:.0f} ms", f"{failed} of {len(orders)}", f"{slowest * 1000:.0f} ms"]
    return Result(seconds, cells)


def serving(checkout: Checkout, database: str, stack: ExitStack) -> LiveShop:
    folder, url = Path(stack.enter_context(tempfile.TemporaryDirectory())), ""
    if database == "postgresql":
        stack.callback((postgres := Postgres()).remove)
        postgres.start()
        url = postgres.new_database()
    stack.callback((shop := LiveShop(folder, url)).kill)
    shop.command = checkout.dallah
    # An older commit warns of each setting that it does not know, even an empty one.
    shop.env = {k: v for k, v in shop.env.items() if v} | {"DALLAH_DATABASE_URL": url}
    shop.import_csv("sku,name,price,stock\nA,بن,50,100000\n")
    shop.serve("--workers", 1, DALLAH_RATE_LIMITS="off")
    return shop


def run_cases(cases: list[Case], checkouts: list[Checkout], database: str) -> None:
    """Run the cases one after another, in one new shop of each checkout. The last is this one."""
    with ExitStack() as stack:
        shops = [serving(checkout, database, stack) for checkout in checkouts]
        for case in cases:
            file, earlier = shops[-1].folder / f"catalog.{case.suffix}", None
            if case.rows:
                write(file, case.rows(case.count))
            for checkout, shop in zip(checkouts, shops, strict=True):
                os.sync()
                result = measure(shop, case, file)
                if not result and shop is shops[-1]:
                    raise SystemExit(f"{case.label}: not all of the rows came through.")
                cells = result.cells if result else ["Not accepted"]
                if result and earlier:
                    cells[0] += f" (× {result.seconds / earlier.seconds:.2f})"
                label = f"{case.label}, at {checkout.name}" if shop is not shops[-1] else case.label
                print(f"| {label} | {case.count:,} | {' | '.join(cells)} |", flush=True)
                earlier = result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--only", default="", help="run the shops whose first case has this text")
    parser.add_argument("--all", action="store_true", help="also re-imports and exports")
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--against", metavar="COMMIT", help="also run this commit")
    asked = parser.parse_args()
    full, raised = asked.rows, partial(simple_rows, raised=1)
    shops = [
        [Case("CSV, a quarter", "csv", full // 4, simple_rows)],
        [
            Case("CSV, new", "csv", full, simple_rows),
            Case("CSV, the same again", "csv", full, simple_rows),
            Case("CSV, every price and stock changed", "csv", full, raised),
            Case("Export as CSV", "csv", full, None),
            Case("Export as XLSX", "xlsx", full, None),
        ],
        [
            Case("XLSX, new", "xlsx", full, simple_rows),
            Case("XLSX, every price and stock changed", "xlsx", full, raised),
        ],
        [Case("Shopify CSV, with descriptions", "csv", full, shopify_rows)],
        [
            Case("Shopify CSV, with long descriptions", "csv", full, long_shopify_rows),
            Case("Shopify CSV, the same again", "csv", full, long_shopify_rows),
        ],
        [
            Case("Customers, new", "csv", full, customer_rows),
            Case("Customers, the same again", "csv", full, customer_rows),
        ],
        [
            Case("Past orders, new", "csv", full, order_rows),
            Case("Past orders, the same again", "csv", full, order_rows),
        ],
    ]
    if asked.all:
        shops.append([Case("Shopify XLSX, with descriptions", "xlsx", full, shopify_rows)])
    else:
        shops = [cases[:1] for cases in shops]
    checkouts = [checkout_of(asked.against)] if asked.against else []
    heads = ["File", "Rows", "Time", "CPU", "Memory", "Longest transaction", "Orders failed"]
    print("|", " | ".join(heads), "| Slowest order |")
    print("|---" * (len(heads) + 1) + "|")
    for cases in (cases for cases in shops if asked.only in cases[0].label):
        run_cases(cases, [*checkouts, checkout_of()], asked.database)


if __name__ == "__main__":
    main()
