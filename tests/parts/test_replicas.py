"""A real shop on a real primary and standby."""

import itertools
import os
import re
import signal
import time
from contextlib import contextmanager

import psycopg
import pytest

from dallah.shop.search.memory_index import SEARCHES_BEFORE_LOADING
from tests.support import build
from tests.support.database_faults import run, standby_of
from tests.support.html import Page
from tests.support.live import PASSWORD, LiveShop, wait_for
from tests.support.together import together

pytestmark = pytest.mark.live

_pages = itertools.count()


class Replicated(LiveShop):
    def reads_of_standby(self):
        """The statements that it has logged on the shop's tables."""
        log = (self.standby.folder / "log").read_text()
        return re.findall(r'FROM "?((?:catalog|search|orders|cart|outbox)_\w+)', log)

    def uncached_page_used_standby(self):
        before = len(self.reads_of_standby())
        reply = self.http.get(f"/search?q=بن&max={1000 + next(_pages)}")
        assert (reply.status_code, reply.headers["X-Cache"]) == (200, "MISS")
        assert "بن هرري" in re.sub("<[^>]+>", "", reply.text)
        return len(self.reads_of_standby()) > before

    def price(self):
        return self.http.get("/api/v1/products").json()["items"][0]["variants"][0]["price"]

    @contextmanager
    def lagging(self):
        run(self.standby.url("postgres"), "SELECT pg_wal_replay_pause()")
        try:
            yield
        finally:
            run(self.standby.url("postgres"), "SELECT pg_wal_replay_resume()")


@pytest.fixture(scope="module")
def running(primary, tmp_path_factory):
    url = primary.new_database()
    shop = Replicated(tmp_path_factory.mktemp("replicas"), url)
    shop.import_csv("sku,name,price,stock\nBN-500,بن هرري,120,50\n")
    shop.staff = shop.staff_headers()
    with standby_of(primary) as shop.standby:
        logged = ["ALTER SYSTEM SET log_statement = 'all'", "SELECT pg_reload_conf()"]
        run(shop.standby.url("postgres"), *logged)
        replica = shop.standby.url(url.rpartition("/")[2])
        try:
            yield shop.serve("--workers", 1, DALLAH_REPLICA_URLS=replica, DALLAH_RATE_LIMITS="off")
        finally:
            shop.kill()
            shop.http.close()


@pytest.fixture
def shop(running):
    wait_for(running.uncached_page_used_standby, what="the standby to be used")
    return running


def test_checkout_and_its_jobs_read_only_the_primary(shop):
    before = shop.reads_of_standby()

    order = shop.http.post(
        "/api/v1/orders", json=build.order_body("BN-500"), headers={"Idempotency-Key": "a" * 16}
    ).json()

    assert shop.http.get(order["url"]).status_code == 200
    wait_for(shop.mail, what="the mail")
    assert shop.reads_of_standby() == before
    assert "catalog_product" in before


def test_the_search_index_that_a_process_keeps_is_read_from_the_primary(shop):
    shop.import_csv("sku,name_en\nBN-500,Harari\n")  # which outdates the index that it holds

    def searched_on_standby():
        before = len(shop.reads_of_standby())
        shop.http.get("/search?q=بن", headers={"Host": f"{next(_pages)}.shop.test"})
        return any(table.startswith("search_") for table in shop.reads_of_standby()[before:])

    wait_for(searched_on_standby, what="the standby to catch up")
    used = [searched_on_standby() for _ in range(SEARCHES_BEFORE_LOADING + 1)]

    log = (shop.standby.folder / "log").read_text()
    assert (used[-1], "octet_length" in log) == (False, False)


def test_the_very_next_request_sees_a_write_that_the_standby_has_not(shop):
    with shop.lagging():
        for price in ("130.00", "140.00"):
            shop.price()
            shop.http.patch(
                "/api/v1/staff/variants/BN-500", json={"price": price}, headers=shop.staff
            )

            assert shop.price() == price
        assert not shop.uncached_page_used_standby()


def test_a_lagging_standby_is_passed_over_even_with_no_purge(shop):
    with shop.lagging():
        shop.sql("CREATE TABLE unrelated ()")

        wait_for(lambda: not shop.uncached_page_used_standby(), what="the primary to be used")

        assert not shop.uncached_page_used_standby()


def test_a_report_comes_from_the_standby_unless_that_is_behind(shop):
    def submit(url, **fields):
        hidden = Page(shop.http.get(url)).all("input", type="hidden")
        return shop.http.post(url, data={f["name"]: f["value"] for f in hidden} | fields)

    def report_used_standby():
        before = len(shop.reads_of_standby())
        assert shop.http.get("/admin/reports/").status_code == 200
        return len(shop.reads_of_standby()) > before

    submit(
        shop.owner_link,
        email="o@example.com",
        name="مالك",
        password=PASSWORD,
        password_again=PASSWORD,
    )
    submit("/admin/setup/", name="متجر", country_code="SA")
    wait_for(report_used_standby, what="a report from the standby")

    with shop.lagging():
        shop.sql("CREATE TABLE just_written ()")
        assert not report_used_standby()


def test_a_standby_that_freezes_or_dies_fails_no_request(shop):
    with psycopg.connect(shop.standby.url("postgres")) as standby:
        ours = "SELECT pid FROM pg_stat_activity WHERE application_name = 'dallah'"
        backends = [pid for (pid,) in standby.execute(ours)]
    for pid in backends:
        os.kill(pid, signal.SIGSTOP)
    try:
        assert not shop.uncached_page_used_standby()
    finally:
        for pid in backends:
            os.kill(pid, signal.SIGCONT)

    shop.standby.crash()
    assert not any(shop.uncached_page_used_standby() for _ in range(3))
    shop.standby.start()


def test_a_query_that_fails_on_the_standby_is_run_again_on_the_primary(shop):
    # The primary's lock reaches the standby, where it holds the query until it can be ended.
    with psycopg.connect(shop.env["DALLAH_DATABASE_URL"]) as primary:
        primary.execute("LOCK catalog_product")
        shop.sql("CREATE TABLE flushes_the_log ()")
        waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock'"

        def cut_short():
            ended = waiting.replace("pid", "pg_terminate_backend(pid)")
            wait_for(lambda: run(shop.standby.url("postgres"), ended), what="a waiting query")
            primary.rollback()

        time.sleep(0.5)
        results = together(2, lambda n: cut_short() if n else shop.http.get("/products?max=7777"))

    assert results[1] is None
    assert results[0].status_code == 200
    assert "a query was cut short" in shop.log


def test_its_lag_is_in_the_metrics(shop):
    def lag():
        text = shop.http.get("/metrics", headers=shop.staff).text
        assert 'dallah_replica_up{database="replica 1"} 1.0' in text
        return float(re.search(r"(?m)^dallah_replica_lag_seconds{.*} (\S+)$", text)[1])

    with shop.lagging():
        shop.sql("UPDATE catalog_variant SET grams = grams + 1")
        wait_for(lambda: lag() > 0.2, what="the lag to show")
    wait_for(lambda: lag() == 0, what="the lag to end")


def test_a_server_on_the_standby_itself_holds_its_worker_back(running, tmp_path):
    database = running.env["DALLAH_DATABASE_URL"].rpartition("/")[2]
    shop = LiveShop(tmp_path, running.standby.url(database))
    try:
        shop.serve("--workers", 1, DALLAH_SECRET_KEY=(running.data / "secret_key").read_text())

        wait_for(lambda: "so the worker waits" in shop.log, what="the worker's word")
        assert shop.http.get("/products").status_code == 200
        shop.process.terminate()
        assert shop.process.wait(20) == 0
    finally:
        shop.kill()
        shop.http.close()
