import email
import email.policy
import functools
import gc
import os
import secrets
import shutil

import httpx
import pytest
from django.core.management.color import no_style
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, connection
from django.utils import translation

from dallah.infra import settings as operator
from dallah.infra.filesystem.shared_table import shared_table
from dallah.infra.pagecache.local_store import empty_spool
from dallah.infra.rate_limit import SLOTS
from dallah.shop.geography.countries import countries
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.pricing.shipping import standard_rate
from dallah.shop.search import misses, postgresql_queries
from dallah.shop.search.memory_index import index_cache
from dallah.shop.store.models import Store
from dallah.web.server.static_files import collect_static_files
from dallah.web.wsgi.application import make_application
from tests.support.browsing import served
from tests.support.invoicing import SELLER
from tests.support.live import LiveShop


@pytest.fixture(autouse=True)
def _english():
    """Use cases word their refusals in the active language; tests read them in English."""
    with translation.override("en"):
        yield


@pytest.fixture(scope="session")
def static_files():
    collect_static_files()


@pytest.fixture
def shop(transactional_db, static_files):
    """An empty shop in this process, registered for 15% VAT. Transactions really commit."""
    data = operator.settings().data
    for name in ("mail", "files"):
        shutil.rmtree(data / name, ignore_errors=True)
    empty_spool()
    misses._waiting.clear()  # the last test's searches, which its process has yet to write
    index_cache.clear()
    Store.objects.create(
        vat_number=SELLER["vat_number"], seller_address=SELLER["seller_address"], tax_rate=1500
    )
    if not ShippingRate.objects.exists():  # the migration's, which the last test's flush took
        standard_rate(countries()["SA"], "SAR").save()
    with connection.cursor() as cursor:  # so that every test's first order is number 1001
        counter = [{"table": "orders_orderkey", "column": "id"}]
        for statement in connection.ops.sequence_reset_by_name_sql(no_style(), counter):
            cursor.execute(statement)
    for path in (data / "run").glob("limit-*"):
        shared_table(path.name, SLOTS).slots.cast("B")[:] = bytes(SLOTS * 8)


@pytest.fixture
def new_shop(shop):
    """The shop as it is installed: no settings saved, and so no VAT. List it before `owner`."""
    Store.objects.all().delete()


@pytest.fixture
def fixed_statistics(monkeypatch):
    """For counting a search's statements: on PostgreSQL it reads statistics once a minute."""
    monkeypatch.setattr(
        postgresql_queries, "statistics", lambda: postgresql_queries.Statistics(1, {}, 0)
    )


@pytest.fixture
def deep_stack():
    """For input nested past the recursion limit, where other tests' finalizers could not run."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def configure(monkeypatch):
    """`configure(rate_limits="off")` changes the operator's settings for this test."""

    def change(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"DALLAH_{name.upper()}", value)
        operator.settings.cache_clear()

    yield change
    monkeypatch.undo()  # first, or a later fixture's teardown could cache the changed settings
    operator.settings.cache_clear()


@pytest.fixture
def new_visitor(shop):
    """Makes HTTP clients, each with its own cookies, of the whole WSGI stack in this process."""
    applications = []

    def application(environ, start):
        environ["PATH_INFO"] = environ["PATH_INFO"].encode().decode("latin-1")  # as servers do
        return applications[0](environ, start)

    def visitor(address="192.0.2.1", base_url="http://shop.test"):
        if not applications:  # made late, so that a test can `configure` first
            applications.append(make_application())
        transport = httpx.WSGITransport(application, remote_addr=address)
        return httpx.Client(transport=transport, base_url=base_url)

    # As Django's own test client does: the test and the requests share one connection.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield visitor
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def visitor(new_visitor):
    return new_visitor()


@pytest.fixture
def sent_mail(shop):
    def read():
        return [
            email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
            for path in sorted((operator.settings().data / "mail").glob("*.eml"))
        ]

    return read


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory):
    @functools.cache
    def path():
        made = LiveShop(tmp_path_factory.mktemp("empty"), "")
        made.run("theme", "list")
        made.http.close()
        return made.data / "shop.sqlite3"

    return path


@pytest.fixture
def live(request, tmp_path, migrated_database):
    """An empty shop in its own folder and database, not yet started. Mark the test `live`."""
    postgres = request.config.postgres
    made = LiveShop(tmp_path, postgres.new_database() if postgres else "")
    made.migrated_database = migrated_database
    if request.config.getoption("database") in ("partitioned", "citus"):
        # These databases come migrated, and a shop that exists does not make itself a new key.
        made.env["DALLAH_SECRET_KEY"] = secrets.token_urlsafe(48)
    yield made
    made.kill()
    made.http.close()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "Chromium is missing: install Debian's chromium."
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    # Playwright keeps an event loop in this thread, which Django takes for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)
    del os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"]


@pytest.fixture
def new_page(browser):
    """Makes pages 390 px wide. A script error or a CSP violation fails the test."""
    contexts, errors = [], []

    def page(**options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 390, "height": 844}} | options)
        )
        made = contexts[-1].new_page()
        made.set_default_timeout(20_000)
        made.on("pageerror", lambda error: errors.append(str(error)))
        made.on("console", lambda m: "Content Security" in m.text and errors.append(m.text))
        return made

    yield page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def new_shopper(shop, new_page):
    """Makes pages on the `shop` fixture, whose paths need no host."""
    pages = []

    def shopper(**options):
        pages.append(new_page(base_url=url, **options))
        return pages[-1]

    with served() as url:
        yield shopper
        for page in pages:  # before the tables are emptied under its requests
            page.context.close()
