"""A month of invented orders, made by the same code as real ones. No mail goes out for them."""

from datetime import timedelta
from random import Random

from django.utils import timezone

from dallah.shop.campaigns.models import Spend
from dallah.shop.campaigns.spending import save_spend
from dallah.shop.catalog.browse import sellable_variants
from dallah.shop.catalog.line_items import LineItem
from dallah.shop.catalog.models import LOW_STOCK, StockMove
from dallah.shop.catalog.stock import move_stock
from dallah.shop.checkout.buyer import Buyer, validate_buyer
from dallah.shop.checkout.write_order import write_order
from dallah.shop.fulfilment.progress import confirm_order, deliver_order, ship_order
from dallah.shop.fulfilment.undo import cancel_order, refuse_at_door
from dallah.shop.orders.events import emit_event
from dallah.shop.orders.models import OrderEvent, OrderKey
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.payments.methods import cash_on_delivery
from dallah.shop.pricing.models import Coupon
from dallah.shop.pricing.queries import active_rates
from dallah.shop.pricing.quote import quote
from dallah.shop.pricing.shipping import sure_rate
from dallah.shop.store.models import Store

DAYS = 30
CUSTOMERS = 70
# Hours after an order at which it takes each step, if that time has come.
_JOURNEY = ((confirm_order, 14), (ship_order, 40), (deliver_order, 90), (mark_paid, 130))
_REFUSED_JOURNEY = (*_JOURNEY[:2], (refuse_at_door, 90))
# Where buyers come from, how often, and the chance that they refuse the parcel.
_SOURCES: tuple[tuple[dict[str, str], int, float], ...] = (
    ({}, 4, 0.02),
    ({"referrer": "google.com"}, 2, 0.02),
    ({"referrer": "l.instagram.com"}, 1, 0.02),
    ({"utm_source": "instagram", "utm_campaign": "قهوة-الصباح"}, 4, 0.04),
    ({"utm_source": "snapchat", "utm_campaign": "عروض-الشتاء"}, 3, 0.3),
)
_SPENDS = (("instagram", "قهوة-الصباح", 90_000), ("snapchat", "عروض-الشتاء", 240_000))


def write_past_orders(store: Store) -> None:
    random, now = Random(0), timezone.now()  # noqa: S311 (the same shop every time)
    arrivals = Random(1)  # noqa: S311
    plentiful = list(sellable_variants().filter(stock__quantity__gt=LOW_STOCK).order_by("pk"))
    rate = sure_rate(active_rates(), store.country_code)
    appeal = [4 if variant.product.featured else 1 for variant in plentiful]
    # Days ago, thinning out towards the past as in a growing shop.
    ages = sorted((random.triangular(0.02, DAYS * 1.4, 0.02) for _ in range(135)), reverse=True)
    steps, coupon = [], Coupon.objects.get(code="DALLAH20")
    for number, age in enumerate(age for age in ages if age < DAYS):
        at = now - timedelta(days=age)
        chosen = dict.fromkeys(random.choices(plentiful, appeal, k=random.choice((1, 1, 2, 2, 3))))
        items = [LineItem(variant, random.choice((1, 1, 1, 2))) for variant in chosen]
        cancelled = age > 1 and random.random() < 0.06
        [(source, _weight, risk)] = arrivals.choices(_SOURCES, [each[1] for each in _SOURCES])
        refused = age > 4 and arrivals.random() < risk
        if not (cancelled or refused):
            _supply(items)
        key = OrderKey(idempotency_key=f"demo-{number}")
        priced, buyer = quote(items, store, at, rate=rate), _buyer(random, store)
        if source.get("utm_source") == "instagram" and priced.listed_after_offers >= coupon.minimum:
            priced = quote(items, store, at, rate=rate, coupon=coupon)
        method = cash_on_delivery(store)
        order = write_order(
            priced, buyer, method, key, language="ar", at=at, store=store, source=source
        )
        emit_event(order, OrderEvent.PLACED)
        if cancelled:
            cancel_order(order.id, actor="", at=at + timedelta(hours=3))
        else:
            journey = _REFUSED_JOURNEY if refused else _JOURNEY
            steps += [(at + timedelta(hours=hours), order.id, take) for take, hours in journey]
    # In the order of their dates, so that invoice numbers are too.
    for at, order_id, take_step in sorted(steps, key=lambda step: step[0]):
        if at < now:
            take_step(order_id, actor="", at=at)
    today = timezone.localdate(now, store.time_zone)
    days = {"first_day": today - timedelta(days=DAYS - 1), "last_day": today}
    for name, campaign, amount in _SPENDS:
        save_spend(Spend(source=name, campaign=campaign, amount=amount, **days))


def _supply(items: list[LineItem]) -> None:
    """Receive what is about to sell, so that the stock ends as the catalog gives it."""
    for variant, quantity, *_rest in items:
        if variant.stock_id:
            move_stock({variant.stock_id: quantity}, StockMove.Reason.ADJUSTMENT, "")


def _buyer(random: Random, store: Store) -> Buyer:
    number = random.randint(1, CUSTOMERS)
    typed = Buyer(
        name=f"عميل تجريبي {number}",
        phone=f"05000000{number:02}",
        country_code=store.country_code,
        city=store.country.places[max(0, number % 12 - 4)].name,
        district="الحي التجريبي",
        line1=f"شارع الاختبار {number}",
        short_address=f"TEST{number:04}",
    )
    return validate_buyer(typed, store.country)
