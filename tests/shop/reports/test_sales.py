from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from dallah.shop.checkout.choices import Choices
from dallah.shop.fulfilment.progress import ship_order
from dallah.shop.fulfilment.undo import cancel_order, refund_order, refuse_at_door
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.payments.models import Payment
from dallah.shop.pricing.models import Coupon
from dallah.shop.reports.demand import best_sellers
from dallah.shop.reports.facts import Figures
from dallah.shop.reports.period import Period, presets
from dallah.shop.reports.sales import sales_in
from dallah.shop.reports.summing import update_sums
from dallah.shop.reports.takings import takings_in
from tests.support import build
from tests.support.invoicing import paid_order, set_store

RIYADH, CAIRO = ZoneInfo("Asia/Riyadh"), ZoneInfo("Africa/Cairo")
MARCH = Period(date(2026, 3, 1), date(2026, 3, 31), RIYADH)
moment = datetime.fromisoformat


@pytest.fixture
def beans(shop, configure):
    configure(rate_limits="off")
    build.product(sku="BN", price=9000, stock=None)
    return ("BN", 1)


@pytest.mark.parametrize(
    ("zone", "day", "before", "inside", "after"),
    [
        (RIYADH, "2026-03-31", "03-30T20:30", ["03-30T21:30", "03-31T20:30"], "03-31T21:30"),
        # Cairo's clocks skip this day's first hour, and repeat that day's last.
        (CAIRO, "2026-04-24", "04-23T21:59", ["04-23T22:00", "04-24T20:59"], "04-24T21:00"),
        (CAIRO, "2026-10-29", "10-28T20:59", ["10-29T20:30", "10-29T21:30"], "10-29T22:00"),
    ],
)
def test_days_follow_the_shops_time_zone(beans, zone, day, before, inside, after):
    for utc in (before, *inside, after):
        paid_order(beans, at=moment(f"2026-{utc}Z"))
    day = date.fromisoformat(day)

    alone = sales_in(Period(day, day, zone), "day")
    year = sales_in(Period(date(2026, 1, 1), date(2026, 12, 31), zone), "day")

    assert alone.whole.orders == year.by_step[day].orders == 2
    assert [each.orders for each in year.by_step.values() if each.orders] == [1, 2, 1]


def test_figures_by_month_and_rate_need_none_of_our_invoices(beans):
    set_store(invoices_enabled=False)
    build.product("كتاب", sku="BOOK", price=5000, taxable=False)
    Coupon.objects.create(code="EID", kind=Coupon.Kind.PERCENT, value=1000)
    first = paid_order(
        beans, ("BOOK", 2), choices=Choices(coupon="EID"), at=moment("2026-03-31T20:30Z")
    )
    set_store(tax_rate=500, prices_include_tax=False, tax_shipping=False)
    paid_order(beans, at=moment("2026-03-31T21:30Z"))
    request = CreditRequest("تالف", {"0": 1, "1": 1})
    refund_order(first.id, request, actor="", at=moment("2026-05-02T10:00Z"))
    cancel_order(build.order(beans).id, actor="", at=moment("2026-05-03T10:00Z"))

    sales = sales_in(Period(date(2026, 3, 5), date(2026, 6, 1), RIYADH), "month")

    assert list(sales.by_step.values()) == [
        Figures(orders=1, total=19600, exempt=9000, vat=1383, fees=2500, discounts=1900),
        Figures(orders=1, total=11950, exempt=2500, vat=450, fees=2500),
        Figures(credited=12600, credited_exempt=4500, credited_vat=1057, credited_discounts=1400),
        Figures(),
    ]
    by_rate = {rate: (each.net_taxed, each.net_vat) for rate, each in sales.by_rate.items()}
    assert by_rate == {1500: (2174, 326), 500: (9000, 450)}
    assert (sales.whole.net, sales.whole.net_exempt) == (18950, 7000)


def test_a_refund_goes_under_its_payments_method_even_in_a_later_period(beans):
    earlier = paid_order(beans, at=moment("2026-02-10T10:00Z"))
    for _ in range(2):
        paid_order(beans, at=moment("2026-03-10T10:00Z"))
        request = CreditRequest("تالف", amount=1000)
        refund_order(earlier.id, request, actor="", at=moment("2026-03-11T10:00Z"))

    Payment.objects.exclude(order=earlier).update(method="cod")

    assert takings_in(MARCH) == [("Cash on delivery", 23000, 0), ("Transfer or cash", 0, 2000)]


def test_presets_reach_back_over_the_new_year():
    found = presets(date(2027, 1, 15), RIYADH)

    assert {name: f"{each.first} {each.last}" for name, each in found.items()} == {
        "today": "2027-01-15 2027-01-15",
        "month": "2027-01-01 2027-01-15",
        "last_month": "2026-12-01 2026-12-31",
        "quarter": "2027-01-01 2027-01-15",
        "last_quarter": "2026-10-01 2026-12-31",
        "year": "2027-01-01 2027-01-15",
    }


@pytest.mark.parametrize("includes_tax", [True, False])
def test_fees_discounts_and_best_sellers_are_less_what_was_credited(beans, includes_tax):
    set_store(prices_include_tax=includes_tax)
    Coupon.objects.create(code="EID", kind=Coupon.Kind.PERCENT, value=1000)
    kept = paid_order(("BN", 4), choices=Choices(coupon="EID"))
    refund_order(kept.id, CreditRequest("تالف", {"0": 1}), actor="")
    refused = ship_order(build.order(("BN", 3), choices=Choices(coupon="EID")).id, actor="")
    refuse_at_door(refused.id, actor="")
    today = presets(timezone.localdate(timezone=RIYADH), RIYADH)["today"]

    for _ in ("from the orders", "from the sums"):
        whole = sales_in(today, "day").whole
        assert (whole.fees, whole.net_fees) == (5000, 2500)
        assert (whole.discounts, whole.net_discounts) == (6300, 2700)
        assert [(each.units, each.total) for each in best_sellers(today, 5)] == [(3, 24300)]
        update_sums()

    refund_order(kept.id, CreditRequest("تالف", {"0": 3, "shipping": 1}), actor="")
    whole = sales_in(today, "day").whole
    assert (whole.net, whole.net_fees, whole.net_discounts) == (0, 0, 0)
    assert best_sellers(today, 5) == []
