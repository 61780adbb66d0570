from datetime import date, timedelta
from random import Random

import pytest
from django.utils import timezone, translation

from dallah.infra.partitioning.catalog import is_partitioned
from dallah.shop.campaigns.models import Spend
from dallah.shop.campaigns.spending import save_spend
from dallah.shop.checkout.choices import Choices
from dallah.shop.fulfilment.progress import deliver_order, ship_order
from dallah.shop.fulfilment.undo import cancel_order, refund_order, refuse_at_door, return_order
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.orders.models import Order
from dallah.shop.orders.sources import source_label, source_name, source_of, usual_source_labels
from dallah.shop.payments.mark_paid import mark_paid, settle_shortfall
from dallah.shop.payments.models import Payment
from dallah.shop.pricing.models import Coupon, ShippingRate
from dallah.shop.reports import records
from dallah.shop.reports.order_profit import Profit, total_of
from dallah.shop.reports.period import Period
from dallah.shop.reports.profit import Grouping, profit_in
from dallah.shop.store.models import current_store
from tests.support import build
from tests.support.invoicing import set_store
from tests.support.plans import tables_read


@pytest.fixture
def today(shop, configure, monkeypatch):
    """Coffee sells for 115 and costs 40. A pot sells for 230 and has no cost."""
    configure(rate_limits="off")
    monkeypatch.setattr(records, "BATCH", 2)
    coffee = build.product("Coffee", sku="A", price=11500, stock=500)
    build.edit_product(coffee, variant={"cost": 4000})
    build.product("Pot", sku="B", price=23000, stock=None)
    ShippingRate.objects.update(fee=2300, cost=1800, refusal_cost=3000)
    Coupon.objects.create(code="TEN", kind=Coupon.Kind.PERCENT, value=1000)
    zone = current_store().time_zone
    return Period(day := timezone.localdate(timezone=zone), day, zone)


def shipped(*lines, city="الرياض", coupon="", **source):
    buyer, choices = build.buyer(city=city), Choices(coupon=coupon)
    return ship_order(
        build.order(*lines, buyer=buyer, choices=choices, source=source).pk, actor=""
    ).pk


def delivered(*lines, **details):
    return deliver_order(shipped(*lines, **details), actor="").pk


def spend(period, amount, **names):
    save_spend(Spend(amount=amount, first_day=period.first, last_day=period.last, **names))


def left(period, by, **only):
    return {row.label: row.figures.after_spend for row in profit_in(period, by, **only)}


def whole(period, by=Grouping.SOURCE):
    return total_of(row.figures for row in profit_in(period, by))


def test_the_figures_are_those_worked_out_by_hand(today):
    # 253 - 23 off - 30 VAT - 80 of goods - 18 to ship = 102
    first = delivered(("A", 2), coupon="TEN", utm_source="Instagram", utm_campaign="Eid Sale")
    mark_paid(first, actor="")
    # 368 - 115 refunded - 33 VAT - 18 to ship = 202. The coffee is back in stock.
    second = delivered(("A", 1), ("B", 1), city="Jeddah", referrer="https://l.instagram.com/")
    refund_order(second, CreditRequest("x", {"0": 1}, restock=True), actor="")
    # 253 - 115 refunded - 18 VAT - 80 of goods - 18 to ship - 10 short = 12
    third = delivered(("A", 2), utm_source="snap", utm_campaign="eid_sale")
    mark_paid(third, actor="", amount=24300)
    settle_shortfall(third, buyer_paid=True, actor="")
    refund_order(third, CreditRequest("x", {"0": 1}), actor="")
    # -30
    refuse_at_door(shipped(("A", 1), city="جده", click="ScCid", click_id="1"), actor="")
    shipped(("A", 1))
    cancel_order(build.order(("B", 3), source={"utm_source": "tiktok"}).pk, actor="")
    spend(today, 10000, source="سناب شات", campaign="EID-sale")
    ShippingRate.objects.update(cost=9900, refusal_cost=9900)  # the orders have their own copies

    assert whole(today) == Profit(
        delivered=3,
        refused=1,
        on_way=1,
        on_way_total=13800,
        spend=10000,
        sales=87400,
        discounts=2300,
        refunds=23000,
        vat=8100,
        goods=16000,
        shipping=5400,
        refusals=3000,
        shortfalls=1000,
        without_cost=23000,
        with_courier=36800,
    )
    assert (whole(today).profit, whole(today).after_spend) == (28600, 18600)
    unassigned = {"Spend that belongs to no row": -10000}
    assert {by.value: left(today, by) for by in Grouping} == {
        "source": {"Instagram": 30400, "Direct or unknown": 0, "Snapchat": -11800},
        "campaign": {"eid-sale": 1400, "No campaign": 17200},
        "coupon": {"TEN": 10200, "No coupon": 18400} | unassigned,
        # The pot has two thirds of its order's shipping: 230 + 15.33 - 32 VAT - 12.
        "product": {"Pot": 20133, "Coffee": 8467} | unassigned,
        "city": {"Riyadh": 11400, "Jeddah": 17200} | unassigned,
    }
    assert left(today, Grouping.CAMPAIGN, source="snapchat") == {
        "eid-sale": -8800,
        "No campaign": -3000,
    }
    before = today.first - timedelta(days=1)
    assert profit_in(Period(before, before, today.zone), Grouping.SOURCE) == []


def test_cash_that_was_not_paid_and_money_that_was_taken_back_are_no_profit(today):
    unpaid, charged_back = delivered(("A", 1), utm_source="a"), delivered(("A", 1), utm_source="b")
    settle_shortfall(unpaid, buyer_paid=False, actor="")
    mark_paid(charged_back, actor="")
    Order.objects.filter(pk=charged_back).update(refunded=13800)

    rows = {row.label: row.figures for row in profit_in(today, Grouping.SOURCE)}

    assert (rows["a"].shortfalls, rows["a"].refunds, rows["a"].profit) == (13800, 0, -7600)
    assert (rows["b"].shortfalls, rows["b"].refunds, rows["b"].profit) == (0, 13800, -7600)


def test_a_refused_parcel_costs_what_any_does_unless_the_rate_says_otherwise(today):
    ShippingRate.objects.update(refusal_cost=None)
    refuse_at_door(shipped(("A", 1)), actor="")
    ShippingRate.objects.update(cost=None)
    delivered(("A", 1))

    figures = whole(today)

    assert (figures.refusals, figures.shipping, figures.parcels_without_cost) == (1800, 0, 1)


@pytest.mark.parametrize("tax_included", [True, False])
def test_every_grouping_adds_up_to_the_money_that_the_shop_kept(today, tax_included):
    set_store(tax_included=tax_included)
    build.product("Free of VAT", sku="C", price=3333, stock=None, taxable=False)
    build.product_with_options(stock=500)
    random = Random(int(tax_included))
    for _ in range(12):
        skus = random.sample(["A", "B", "C", "CO-250", "CO-500"], random.randint(1, 4))
        lines = [(sku, random.randint(1, 3)) for sku in skus]
        pk = shipped(*lines, coupon=random.choice(["", "TEN"]), utm_source=random.choice("ab"))
        if (fate := random.random()) < 0.15:
            refuse_at_door(pk, actor="")
            continue
        deliver_order(pk, actor="")
        mark_paid(pk, actor="", amount=random.randint(1, 2000))
        settle_shortfall(pk, buyer_paid=True, actor="")
        refund_order(pk, CreditRequest("x", amount=random.randint(1, 999)), actor="")
        if fate > 0.7:
            return_order(pk, actor="", restock=fate > 0.85)
            refund_order(pk, None, actor="")
    spend(today, 777, coupon_code="ten")

    totals = {whole(today, by)._replace(delivered=0, refused=0) for by in Grouping}

    [total] = totals
    received = sum(each.amount for each in Payment.objects.filter(method="cod"))
    kept = received - sum(order.refunded for order in Order.objects.all())
    assert total.sales - total.discounts - total.refunds - total.shortfalls == kept
    products = {row.label: row.figures for row in profit_in(today, Grouping.PRODUCT)}
    assert len(products) == 5  # two variants are one product, and the spend has a row
    assert products["Coffee"].goods == 4000 * (500 - build.stock_of("A")) == total.goods


def test_a_months_report_reads_only_that_months_partitions(today):
    delivered(("A", 1))

    assert whole(today).delivered == 1
    if is_partitioned("orders_order"):
        read = tables_read(lambda: whole(today, Grouping.PRODUCT))
        assert {name[-7:] for name in read} == {f"{today.first:%Y_%m}"}


def test_a_spend_is_spread_over_its_days_and_loses_nothing():
    three_days = Spend(amount=10000, first_day=date(2026, 3, 31), last_day=date(2026, 4, 2))
    days = [date(2026, 3, 30) + timedelta(days=n) for n in range(5)]

    assert [three_days.amount_within(day, day) for day in days] == [0, 3333, 3334, 3333, 0]
    assert three_days.amount_within(date(2026, 4, 1), date(2026, 4, 30)) == 6667


@pytest.mark.parametrize(
    ("details", "name"),
    [
        *(({"utm_source": each}, "instagram") for each in (" IG", "l.instagram.com", "انستقرام")),
        ({"utm_source": "Tik Tok", "referrer": "google.com", "click": "gclid"}, "tiktok"),
        ({"utm_source": "Sara_Blog"}, "sara-blog"),
        ({"referrer": "android-app://com.instagram.android/"}, "instagram"),
        ({"referrer": "https://www.google.com.sa/search?q=1"}, "google"),
        ({"referrer": "https://WWW.Blog.example/a"}, "blog.example"),
        ({"referrer": "https://notinstagram.com"}, "notinstagram.com"),
        ({"referrer": "http://[broken"}, ""),
        ({"click": "fbclid"}, "facebook"),
        ({"click": "fbclid", "referrer": "l.instagram.com"}, "instagram"),
        ({"click": "gclid", "referrer": "blog.example"}, "google"),
        ({}, ""),
    ],
)
def test_the_spellings_of_a_source_meet(details, name):
    assert source_of(details) == name


@pytest.mark.parametrize("language", ["ar", "en"])
def test_a_suggested_label_names_its_own_source(language):
    with translation.override("en"):
        names = [source_name(label) for label in usual_source_labels()]
    with translation.override(language):
        assert [source_name(source_label(name)) for name in names] == names
    assert all(name.isascii() for name in names)
