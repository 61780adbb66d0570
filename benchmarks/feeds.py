"""What do the feeds of a large catalog cost, and how long does a bulk change hold the writer?

python -m benchmarks.feeds [--products 100000] [--bulk 3000]

Times are CPU time, so a busy machine changes them little. The database is SQLite.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.import_products import words
from dallah.cli.bootstrap import open_shop


def fill(count: int) -> None:
    """Insert products with a picture and 60 words each. One in ten has three variants."""
    from django.db import transaction

    from dallah.infra.database.rows import new_row
    from dallah.infra.database.writes import insert
    from dallah.shop.catalog.models import Membership, Product, ProductPicture, StockItem, Variant
    from dallah.shop.pictures.models import Picture
    from tests.support import build

    chance = random.Random(1)  # noqa: S311
    shelves = [build.category(words(chance, 2)).pk for _ in range(20)]
    brands = [build.brand(f"علامة {n}").pk for n in range(50)]
    for start in range(1, count + 1, 2000):
        rows = {
            each: [] for each in (Picture, Product, StockItem, Variant, ProductPicture, Membership)
        }

        def add(model, rows=rows, **values):
            rows[model].append(new_row(model, **values))

        for pk in range(start, min(start + 2000, count + 1)):
            sizes = [[side, side, f"{chance.getrandbits(96):024x}.webp"] for side in (800, 1600)]
            choices = [["S"], ["M"], ["L"]] if pk % 10 == 0 else [[]]
            name = words(chance, 4)
            add(Picture, id=pk, digest=str(pk), sizes=sizes)
            add(
                Product,
                id=pk,
                name=name,
                slug=f"{name.replace(' ', '-')}-{pk}",
                description=f"<p>{words(chance, 60)}</p>",
                brand_id=chance.choice(brands),
                options=[build.attribute("المقاس", "S", "M", "L")] if choices[0] else [],
            )
            add(ProductPicture, product_id=pk, picture_id=pk, position=0)
            add(Membership, product_id=pk, category_id=chance.choice(shelves))
            for at, chosen in enumerate(choices):
                add(StockItem, id=pk * 3 + at, product_id=pk, quantity=500)
                own = {"sku": f"S{pk}-{at}", "price": 1000 + pk % 900 * 100, "choices": chosen}
                add(Variant, product_id=pk, stock_id=pk * 3 + at, position=at, **own)
        with transaction.atomic():
            for some in rows.values():
                insert(some)


def peak_megabytes() -> int:
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1024


@contextmanager
def timed(what: str) -> Iterator[None]:
    began = time.process_time()
    yield
    print(f"| {what} | {time.process_time() - began:.3f} s | {peak_megabytes()} MB |", flush=True)


def measure_feeds(count: int) -> None:
    from django.test import Client

    from dallah.shop.catalog.change_variant import change_variant
    from dallah.shop.feeds.jobs import refresh_feeds
    from dallah.shop.feeds.models import Part, Range, Refresher
    from dallah.shop.feeds.serving import ask_for_feeds, item_counts
    from dallah.shop.feeds.vendors import VENDORS
    from tests.support import build

    def refresh() -> None:
        refresh_feeds.call(Refresher.objects.get().turn)
        if Range.objects.exclude(stale_since=None).exists():
            refresh()

    def fetch(encoding: str) -> Iterator[bytes]:
        return iter(client.get("/feeds/google.xml", HTTP_ACCEPT_ENCODING=encoding))

    client = Client()
    client.get("/health")  # loads the views
    print(f"| Work | CPU | Peak memory |\n|---|---|---|\n| Before any | | {peak_megabytes()} MB |")
    with timed("Writing all four feeds"):
        ask_for_feeds(VENDORS, fetching=True)
        refresh()
    with timed("A run that finds no change"):
        refresh()
    change_variant(f"S{count // 2}-0", actor="", price="7777.77")
    with timed("A run after one price has changed"):
        refresh()
    for n in range(1, 51):
        build.order((f"S{n * count // 50}-0", 1), buyer=build.buyer(phone=f"05000000{n:02}"))
    with timed("A run after 50 orders that sell nothing out"):
        refresh()
    with timed("A fetch with gzip"):
        packed = sum(map(len, fetch("gzip")))
    with timed("A fetch without"):
        plain = sum(map(len, fetch("identity")))
    if not any(b"7777.77 SAR" in piece for piece in fetch("identity")):
        sys.exit("The changed price is not in the feed.")
    stored = sum(len(each) for each in Part.objects.values_list("deflated", flat=True).iterator())
    print(
        f"\nGoogle's has {item_counts()['google']:,} items: {plain >> 20} MB, or {packed >> 20} MB"
    )
    print(f"with gzip. All four take {stored >> 20} MB of the database.\n")


def measure_bulk_edits(count: int, selected: int) -> None:
    from dallah.infra.database.batches import Pace
    from dallah.shop.bulk_edits.applying import apply_bulk_edit
    from dallah.shop.bulk_edits.editing import confirm_bulk_edit, preview_bulk_edit
    from dallah.shop.bulk_edits.jobs import prepare_bulk_edit
    from dallah.shop.bulk_edits.models import BulkEdit

    usual, held = Pace.transaction, []

    @contextmanager
    def watched(pace: Pace, weight: int) -> Iterator[None]:
        with usual(pace, weight):
            cpu, clock = time.process_time(), time.perf_counter()
            yield
        held.append((time.process_time() - cpu, time.perf_counter() - clock))

    def report(what: str, began: float) -> None:
        cpu, clock = (round(1000 * max(each)) for each in zip(*held, strict=True))
        print(f"| {what} | {time.process_time() - began:.1f} s | {cpu} ms | {clock} ms |")
        held.clear()

    def preview(edit: BulkEdit, products: int) -> None:
        preview_bulk_edit(edit, ids := list(range(1, products + 1)), "SAR")
        prepare_bulk_edit.call(edit.pk, ids, "SAR")

    Pace.transaction = watched
    print("| Bulk change | CPU | Longest transaction, CPU | By the clock |\n|---|---|---|---|")
    began = time.process_time()
    preview(BulkEdit(action="raise_prices", rate=1000), count)
    report(f"Preview of {count:,}", began)
    for action in ("raise_prices", "add_to", "duplicate"):
        edit = BulkEdit(action=action, rate=1000, category_id=1)
        began = time.process_time()
        preview(edit, selected)
        confirm_bulk_edit(edit.pk, actor="owner@example.com")
        apply_bulk_edit(edit.pk)
        report(f"{edit}, {selected:,}", began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=100_000)
    parser.add_argument("--bulk", type=int, default=3000)
    parser.add_argument("--step", choices=["fill", "measure"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.step:  # each step has its own process, so that filling adds no memory
        with tempfile.TemporaryDirectory() as folder:
            env = {
                name: text for name, text in os.environ.items() if not name.startswith("DALLAH_")
            }
            env |= {"DALLAH_DATA": f"{folder}/shop", "DALLAH_RATE_LIMITS": "off"}
            for step in ("fill", "measure"):
                command = [sys.executable, "-m", "benchmarks.feeds", *sys.argv[1:], "--step", step]
                subprocess.run(command, env=env, check=True)  # noqa: S603
        return
    open_shop()
    if options.step == "fill":
        fill(options.products)
    else:
        measure_feeds(options.products)
        measure_bulk_edits(options.products, options.bulk)


if __name__ == "__main__":
    main()
