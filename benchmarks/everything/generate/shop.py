"""A year of a shop that uses every feature."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from benchmarks.everything.generate.activity import write_activity
from benchmarks.everything.generate.bulk_sql import execute
from benchmarks.everything.generate.orders import write_orders
from benchmarks.everything.generate.products import LEVELS, write_products
from benchmarks.everything.generate.sums import build_sums
from benchmarks.everything.outbox import run_here
from benchmarks.everything.providers import connect_to_zatca, simulated_providers
from benchmarks.peers import catalog
from benchmarks.peers.dallah_fill import set_up
from dallah.infra.crypto.encryption import encrypt_secret
from dallah.infra.outbox.models import Job
from dallah.infra.pagecache.models import Purge
from dallah.shop.catalog.models import Category, Product
from dallah.shop.design.models import Kind, Source
from dallah.shop.design.publishing import publish_design
from dallah.shop.feeds.serving import ask_for_feeds
from dallah.shop.invoices import snapshot
from dallah.shop.invoices.models import Invoice, ZatcaDocument
from dallah.shop.invoices.zatca.chain import add_document
from dallah.shop.messaging.models import MessageSettings
from dallah.shop.pages.models import ContentPage
from dallah.shop.reviews.moderation import switch_reviews
from dallah.shop.store.models import current_store
from dallah.shop.webhooks.models import Endpoint
from tests.support import build, design, zatca
from tests.support.invoicing import set_store

DAYS = 365
SIGNED = 1000  # one invoice in so many


def generate(products: int, orders: int) -> None:
    if connection.vendor == "sqlite":
        execute("PRAGMA cache_size = -2000000")
        execute("PRAGMA synchronous = OFF")
    build.staff()
    set_up()
    set_store(**zatca.SETTINGS, stock_alerts_enabled=True, checkout_reminders_enabled=True)
    with _step("products"):
        write_products(products)
        _add_offers()
        _add_design()
        run_here("finish_spreading_sales")
    Endpoint.objects.create(events=["order.paid"], secret=encrypt_secret("whsec_" + "A" * 44))
    MessageSettings.objects.create(orders_cap=100_000, codes_cap=10_000, reminders_cap=10_000)
    with transaction.atomic():
        with _step("orders"):
            write_orders(orders, DAYS)
        with _step("activity"):
            write_activity()
    with _step("sums"):
        build_sums()
    with _step("the rest"):
        switch_reviews(enabled=True, asks=True)
        _sign_newest(max(5, orders // SIGNED))
        _write_feed()
        Job.objects.exclude(due_at=None).delete()
        Purge.objects.all().delete()
        if connection.vendor == "postgresql":
            execute("VACUUM ANALYZE")  # as autovacuum would have


@contextmanager
def _step(name: str) -> Iterator[None]:
    began = time.process_time()
    yield
    print(f"  {name}: {time.process_time() - began:.0f} s of CPU", file=sys.stderr, flush=True)


def _add_offers() -> None:
    """Few products are reduced, and they are old ones, so that they are slow to find."""
    deep = list(Category.objects.filter(name__startswith=LEVELS[0]).order_by("pk"))
    build.sale(1500, categories=[deep[0]])
    build.offer(deep[1], deep[5], name="اثنان والثالث مجانًا")
    build.offer(deep[2], rewards=Product.objects.order_by("pk")[:3], name="هدية")
    build.coupon(deep[3], code="DEEP")


def _add_design() -> None:
    shelf = Category.objects.get(name=catalog.SHELVES[0][0])
    for source in (Source.BEST_SELLING, Source.ON_OFFER, Source.CATEGORY):
        design.section(Kind.PRODUCTS, source=source, category=shelf)
    design.section(Kind.BRANDS)
    questions = design.section(Kind.QUESTIONS)
    for style, sentence in zip(catalog.STYLES, catalog.SENTENCES, strict=True):
        design.item(questions, title=style, text=sentence)
    publish_design()
    body = f"<p>{' '.join(catalog.SENTENCES)}</p>"
    ContentPage.objects.create(slug="story", title="قصتنا", body=body, is_published=True)


def _sign_newest(count: int) -> None:
    with simulated_providers():
        unit = connect_to_zatca()
    store = current_store()
    newest = list(Invoice.objects.filter(position=0).order_by("-number")[:count])
    with transaction.atomic():
        for invoice in reversed(newest):
            invoice.snapshot = snapshot.of_order(invoice.order, store) | {"zatca": True}
            invoice.save(update_fields=["snapshot"])
            ZatcaDocument.objects.filter(number=invoice.number).delete()
            add_document(invoice, unit)
        ZatcaDocument.objects.filter(unit=unit).update(state="accepted")


def _write_feed() -> None:
    ask_for_feeds(["google"], fetching=True)
    run_here("refresh_feeds")
