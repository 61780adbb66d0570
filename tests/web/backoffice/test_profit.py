import csv
import io
from unittest import mock

import pytest
from django.utils import timezone

from dallah.shop.accounts.tokens import create_token
from dallah.shop.campaigns.models import Spend
from dallah.shop.fulfilment.progress import deliver_order
from dallah.shop.orders.models import Order
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.reports.sums import Sums
from dallah.web.backoffice.profit import report
from tests.support import build
from tests.support.html import Page
from tests.support.shopping import add, check_out
from tests.web.backoffice.browsing import Form, form_at, press


@pytest.fixture
def beans(owner):
    made = build.product(sku="BN", price=11500, stock=None)
    rate = f"/admin/shipping/{ShippingRate.objects.get().pk}/"
    assert form_at(owner, rate).submit({"fee": "0", "cost": "١٨"}).status_code == 302
    return build.edit_product(made, variant={"cost": 4000})


def sell(**source):
    return deliver_order(build.order(("BN", 1), source=source).pk, actor="")


def sheet(reply):
    _about, *rows = io.StringIO(reply.content.decode("utf-8-sig"))
    return list(csv.DictReader(rows))


def test_a_typed_spend_is_taken_off_on_the_page_and_in_the_file(owner, beans):
    sell(utm_source="ig", utm_campaign="=cmd()")
    form = form_at(owner, "/admin/profit/spend/add/", "amount")
    assert form.submit({"source": "إنستغرام", "amount": "٥٠٫٥"}).status_code == 302

    page = Page(owner.get("/admin/profit/")).text
    rows = sheet(owner.get("/admin/profit/?csv=1"))
    campaigns = sheet(owner.get("/admin/profit/?csv=1&by=campaign&source=Instagram"))

    assert "-8.50" in page
    assert [(row["Source"], row["Profit"], row["Profit after spend"]) for row in rows] == [
        ("Instagram", "42.00", "-8.50"),
        ("Total", "42.00", "-8.50"),
    ]
    assert campaigns[0]["Campaign"] == "\u200e=cmd()"


def test_the_list_of_spends_names_their_months(owner):
    typed = {"source": "ig", "amount": "5", "first_day": "2026-02-03", "last_day": "2026-03-02"}

    form_at(owner, "/admin/profit/spend/add/", "amount").submit(typed)

    assert "3 Feb 2026 – 2 Mar 2026" in Page(owner.get("/admin/profit/spend/")).text


def test_a_long_page_sums_its_middle_and_says_what_has_no_cost(owner, beans, monkeypatch):
    monkeypatch.setattr(report, "MOST_ROWS", 2)
    build.edit_product(beans, variant={"cost": None})
    for name in ("<b>a", "b", "c", "d"):
        sell(utm_source=name)

    reply = owner.get("/admin/profit/?by=nonsense")

    assert "<b>a" not in reply.text
    for text in ("The rest, listed in the spreadsheet", "164.00", "460.00 had no cost"):
        assert text in Page(reply).text
    assert owner.get("/admin/profit/?first=2026-02-30&last=2026-03-01").status_code == 422


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ({"amount": "5"}, "Name the campaign"),
        ({"amount": "0", "campaign": "a"}, "above zero"),
        ({"amount": "5", "coupon_code": "NONE"}, "No coupon has this code"),
        ({"amount": "5", "campaign": "a", "last_day": "2020-01-01"}, "must not be before"),
    ],
)
def test_a_bad_spend_is_refused(owner, typed, error):
    reply = form_at(owner, "/admin/profit/spend/add/", "amount").submit(typed)

    assert (reply.status_code, error in Page(reply).text, Spend.objects.count()) == (422, True, 0)


def test_only_owners_and_managers_see_profit_and_the_customers_file(signed_in):
    manager, packer = signed_in("manager"), signed_in("fulfilment")

    for path in ("profit/", "profit/?csv=1", "profit/spend/", "customers/export/"):
        assert [each.get(f"/admin/{path}").status_code for each in (manager, packer)] == [200, 403]


def test_the_link_builder_tags_a_page_of_the_shop_only(configure, owner):
    configure(public_url="http://shop.test")
    draft = build.product(slug="بن", status="draft")

    def build_link(page):
        asked = {"source": "سناب شات", "campaign": "Eid Sale", "page": page}
        return owner.get("/admin/profit/link/", params=asked)

    for page, start in (
        ("", "/?"),
        ("/en/", "/en/?"),
        ("/coupon/EID", "/coupon/EID?"),
        ("www.shop.test/products/بن?variant=2&utm_source=x", "/products/%D8%A8%D9%86?variant=2&"),
    ):
        link = Page(build_link(page)).all("input", id="link")[0]["value"]
        assert link == f"http://shop.test{start}utm_source=snapchat&utm_campaign=eid-sale"
    for page in ("https://other.test/", "//other.test", "http://[x"):
        assert build_link(page).status_code == 422
    for page in (f"/admin/products/{draft.pk}/", "/en/products/gone", "/categories/بن", "/prod"):
        assert "Shoppers have no page at this address." in Page(build_link(page)).text


def test_the_report_speaks_of_orders_on_their_way_only_if_there_are_any(owner, beans):
    sell()
    assert "still on their way" not in Page(owner.get("/admin/profit/")).text

    build.order(("BN", 1))

    assert "115.00 are still on their way" in Page(owner.get("/admin/profit/")).text


def test_the_api_takes_a_source_and_gives_it_to_staff_only(visitor, beans):
    source = {"utm_source": "Instagram", "utm_medium": "cpc", "utm_campaign": "Eid"}
    source |= {"referrer": "https://l.instagram.com/"}

    def post(key, given):
        body = build.order_body("BN") | {"source": given}
        return visitor.post("/api/v1/orders", json=body, headers={"Idempotency-Key": key})

    def as_staff(role):
        headers = {"Authorization": f"Bearer {create_token(role, role)}"}
        return visitor.get(f"/api/v1/staff/orders/{placed['id']}", headers=headers).json()

    placed = post("1", source).json()

    assert placed.keys().isdisjoint({"source", "shipping_cost"})
    names = ("source", "source_name", "campaign", "shipping_cost")
    assert [*map(as_staff("manager").get, names)] == [source, "instagram", "eid", "18.00"]
    assert as_staff("fulfilment")["shipping_cost"] is None
    bad = ({"utm_sorce": "a"}, {"utm_source": 1}, {"referrer": "a" * 2001})
    assert [post("2", each).status_code for each in bad] == [422] * 3
    assert post("3", {"utm_source": "\x00" + "ا" * 500, "referrer": None}).status_code == 201


@pytest.mark.parametrize(
    ("cookie", "name"), [("utm_source=Snap&at=1", "snapchat"), ("%00=%ff&&referrer=%5B&x", "")]
)
def test_the_checkout_reads_the_cookie_whatever_it_holds(visitor, beans, cookie, name):
    add(visitor, beans.pk)
    visitor.cookies["order_source"] = cookie

    assert check_out(visitor).status_code == 303
    assert Order.objects.get().source == name


@pytest.mark.parametrize(("typed", "name"), [("واتساب", "whatsapp"), ("", "staff")])
def test_staff_choose_a_source_for_an_order_that_they_enter(owner, beans, typed, name):
    details = {"name": "سارة", "phone": "0551112233", "city": "جدة", "line1": "شارع 5"}
    form = form_at(owner, "/admin/orders/new/", "source")
    form = Form(owner, form.submit(details | {"add": "BN", "source": typed}), "source")

    assert form.submit({"save": "yes"}).status_code == 302
    assert Order.objects.get().source == name


def test_erasure_takes_the_click_id_and_leaves_the_report(owner, beans):
    order = sell(utm_source="tiktok", click="ttclid", click_id="E.C.P.secret")
    Order.objects.update(paid=order.total, with_courier=0)
    before = sheet(owner.get("/admin/profit/?csv=1"))

    exported = press(owner, f"/admin/customers/{order.pk}/export/").json()
    press(owner, f"/admin/customers/{order.pk}/erase/")

    assert exported["orders"][0]["source_details"]["click_id"] == "E.C.P.secret"
    assert list(Order.objects.values_list("name", "source_details")) == [("", None)]
    assert sheet(owner.get("/admin/profit/?csv=1")) == before
    assert "No city" in Page(owner.get("/admin/profit/?by=city")).text


@pytest.mark.parametrize("source", ["", "Snapchat", "tiktok", "unknown"])
def test_a_busy_periods_total_by_product_reads_the_sums_once(owner, beans, monkeypatch, source):
    for name in ("snapchat", "tiktok", "tiktok", ""):
        sell(utm_source=name)
    today = timezone.localdate()
    for name in ("snapchat", ""):
        Spend.objects.create(
            source=name, campaign="eid", amount=700, first_day=today, last_day=today
        )
    monkeypatch.setattr(report, "MOST_IN_A_REQUEST", 1)

    def totals(by):
        page = owner.get("/admin/profit/", params={"by": by, "source": source}).text
        return page[page.index('"pair"') : page.index("</main>")]

    with mock.patch.object(Sums, "totals", autospec=True, side_effect=Sums.totals) as read:
        by_product = totals("product")

    assert (by_product, read.call_count) == (totals("source"), 1)
