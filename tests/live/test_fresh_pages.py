"""Four web processes, each with its own memory of pages."""

from collections import Counter

import httpx
import pytest

from tests.support import shopping
from tests.support.build import PASSWORD
from tests.support.live import wait_for
from tests.support.together import together
from tests.web.backoffice.browsing import form_at

pytestmark = pytest.mark.live

PAGES = ["/", "/products", "/products/بن", "/en/products/بن", "/search?q=بن", "/api/v1/products"]


def every_process_shows(live, price):
    """Without keep-alive, 12 requests for each of six pages reach every process many times."""
    for path in PAGES:
        for reply in [live.http.get(path) for _ in range(12)]:
            assert price in reply.text
            assert "set-cookie" not in reply.headers
        assert reply.headers["X-Cache"] == "HIT"


def test_a_price_change_shows_on_the_next_request_to_any_process(live):
    live.import_csv("sku,name,price,stock\nA,بن,51,30\n")
    live.serve("--workers", 4)
    staff = live.staff_headers()
    shopping.add(live.http, live.http.get("/api/v1/products/بن").json()["id"])
    every_process_shows(live, "51.00")

    live.http.patch("/api/v1/staff/variants/A", json={"price": "62"}, headers=staff)
    every_process_shows(live, "62.00")

    live.import_csv("sku,name,price\nA,بن,73\n")
    every_process_shows(live, "73.00")

    with httpx.Client(base_url=live.url, timeout=60, trust_env=False) as owner:
        account = {"name": "نورة", "email": "owner@example.com"}
        passwords = dict.fromkeys(("password", "password_again"), PASSWORD)
        form_at(owner, live.owner_link).submit(account | passwords)
        form_at(owner, owner.get("/admin/").headers["Location"]).submit({"name": "محمصة"})
        every_process_shows(live, "73.00")
        form_at(owner, "/admin/products/1/").submit({"variant-0-price": "84"})
    every_process_shows(live, "84.00")


def test_many_misses_across_processes_cause_one_render(live):
    live.import_csv("sku,name,price\nA,بن,51\n")
    live.serve("--workers", 4)

    replies = together(40, lambda n: live.http.get(f"/products/بن?utm_source=ad{n}&fbclid={n}"))

    assert Counter(reply.headers["X-Cache"] for reply in replies) == {"MISS": 1, "HIT": 39}


def test_a_write_whose_purge_never_ran_is_learnt_from_the_log(live):
    live.import_csv("sku,name,price\nA,بن,51\n")
    live.serve("--workers", 2)
    every_process_shows(live, "51.00")

    # What a writer leaves when it dies right after its commit, or runs on another machine.
    live.sql("UPDATE catalog_variant SET price = 6200")
    assert "51.00" in live.http.get("/products/بن").text
    live.sql(
        "INSERT INTO pagecache_purge (keys, created_at) "
        "VALUES ('listings product:1', CURRENT_TIMESTAMP)"
    )

    wait_for(lambda: "62.00" in live.http.get("/products/بن").text, what="the log to be read")
    every_process_shows(live, "62.00")
