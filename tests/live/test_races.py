import sys
from collections import Counter
from pathlib import Path

import httpx
import pytest

from tests.support import shopping
from tests.support.build import order_body
from tests.support.live import wait_for
from tests.support.together import together

pytestmark = pytest.mark.live

UNGUARDED = [sys.executable, Path(__file__).parents[1] / "support" / "unguarded.py"]


def place(live, key, body):
    return live.http.post("/api/v1/orders", json=body, headers={"Idempotency-Key": key})


def race_for_the_last_three(live):
    replies = together(50, lambda n: place(live, f"k{n}", order_body("A", phone=f"05500000{n:02}")))
    outcomes = Counter((reply.status_code, reply.json().get("code")) for reply in replies)
    assert outcomes == {(201, None): 3, (409, "out_of_stock"): 47}


def test_fifty_buyers_race_for_three_units(live):
    live.import_csv("sku,name,price,stock\nA,بن,50,3\n")
    live.serve("--workers", 4)

    race_for_the_last_three(live)

    staff = live.staff_headers()
    assert live.http.get("/api/v1/staff/variants/A", headers=staff).json()["stock"] == 0
    assert len(live.http.get("/api/v1/staff/orders", headers=staff).json()["items"]) == 3
    live.run("check")


def test_the_race_oversells_without_the_guard(live):
    live.import_csv("sku,name,price,stock\nA,بن,50,3\n")
    live.serve("--workers", 4, command=UNGUARDED, PYTHONSAFEPATH="1")

    with pytest.raises(AssertionError):
        race_for_the_last_three(live)

    orders = live.http.get("/api/v1/staff/orders", headers=live.staff_headers()).json()["items"]
    assert len(orders) > 3
    assert "ledger" in live.run("check", status=1).stdout


def test_orders_that_list_the_same_items_in_opposite_order_do_not_deadlock(live):
    live.import_csv("sku,name,price,stock\nA,بن,50,100\nB,هيل,20,100\n")
    live.serve("--workers", 4, DALLAH_RATE_LIMITS="off")
    lines = [{"sku": "A", "quantity": 1}, {"sku": "B", "quantity": 1}]

    replies = together(
        30,
        lambda n: place(live, f"k{n}", order_body("A") | {"lines": lines[:: 1 if n % 2 else -1]}),
    )

    assert [reply.status_code for reply in replies] == [201] * 30
    live.run("check")


def test_one_phone_cannot_pass_its_cap_by_ordering_all_at_once(live):
    live.import_csv("sku,name,price\nA,بن,50\n")
    live.serve("--workers", 4)

    replies = together(20, lambda n: place(live, f"k{n}", order_body("A")))

    assert Counter(reply.status_code for reply in replies) == {201: 5, 429: 15}


def test_one_checkout_sent_ten_times_at_once_gives_one_order_and_one_mail(live):
    live.import_csv("sku,name,price,stock\nA,بن,50,1\nB,هيل,20,1\n")
    live.serve("--workers", 4)
    shopping.add(live.http, live.http.get("/api/v1/products").json()["items"][0]["id"])
    form, cookies = shopping.filled(live.http.get("/checkout")), dict(live.http.cookies)

    by_form = together(
        10, lambda _: httpx.post(f"{live.url}/checkout", data=form, cookies=cookies, timeout=60)
    )
    by_api = together(10, lambda _: place(live, "k", order_body("B", email="api@example.com")))

    assert {reply.status_code for reply in by_form} == {303}
    assert {reply.status_code for reply in by_api} == {201}
    orders = live.http.get("/api/v1/staff/orders", headers=live.staff_headers()).json()["items"]
    assert [
        {reply.json()["url"] for reply in by_api},
        {r.headers["Location"] for r in by_form},
    ] == [{order["url"]} for order in orders]
    wait_for(lambda: live.sql("SELECT count(*) FROM outbox_job WHERE state != 'done'") == [(0,)])
    assert live.sql("SELECT count(*) FROM outbox_job WHERE task LIKE '%mail_buyer'") == [(2,)]
    assert sorted(mail["To"] for mail in live.mail()) == ["api@example.com", "buyer@example.com"]


def test_twenty_buyers_race_for_a_coupons_last_use(live):
    live.import_csv("sku,name,price\nA,بن,50\n")
    live.sql(
        "INSERT INTO pricing_coupon (code, kind, value, minimum, max_uses, uses, is_active) "
        "VALUES ('LAST', 'percent', 1000, 0, 1, 0, true)"
    )
    live.serve("--workers", 4)

    replies = together(
        20,
        lambda n: place(
            live, f"k{n}", order_body("A", phone=f"05500000{n:02}") | {"coupon": "LAST"}
        ),
    )

    outcomes = Counter((reply.status_code, reply.json().get("code")) for reply in replies)
    assert outcomes == {(201, None): 1, (409, "coupon_refused"): 19}
    live.run("check")
