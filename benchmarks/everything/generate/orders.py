"""Orders of one to five lines, with their stock moves, payments, invoices and accounts.

The temporary table `seed` has a row for each order. It stays for `activity` to build on.
"""

# ruff: noqa: S106, S311 (SQL for invented rows)

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice

from django.core.management.color import no_style
from django.db import connection

from benchmarks.everything.generate.bulk_sql import (
    append,
    as_json,
    create_temporary,
    every,
    execute,
    insert,
    when,
)
from benchmarks.everything.generate.buyers import RARE, buyer, tracking_number
from dallah.shop.catalog.models import StockMove, Variant
from dallah.shop.customers.models import Address, Customer
from dallah.shop.invoices import snapshot
from dallah.shop.invoices.models import Counter, Invoice, InvoiceNumber
from dallah.shop.orders.models import Credit, Order, OrderEvent, OrderKey, OrderLine
from dallah.shop.payments.models import Payment, Refund
from dallah.shop.pricing.agreed_terms import agreed_offers
from dallah.shop.pricing.coverage import CoveringOffer
from dallah.shop.pricing.models import Coupon, Redemption
from dallah.shop.pricing.quote import tax_on
from dallah.shop.store.models import current_store
from tests.support import build

SEED = {
    "n": "bigint",
    "id": "uuid",
    "at": "timestamptz",
    "age": "float8",  # in days
    **dict.fromkeys(("state", "method", "who", "tel", "mail"), "text"),
    "account": "bigint",
    "person": "bigint",
    "is_first": "int",
    **dict.fromkeys(("tracking", "origin", "advert"), "text"),
    **dict.fromkeys(("variant", "goods", "off", "amount", "vat", "received", "document"), "bigint"),
}
SEED_LINE = {
    "order_id": "uuid",
    "at": "timestamptz",
    "is_offer": "int",
    **dict.fromkeys(("place", "variant", "units", "off"), "bigint"),
}
# An order's status by its age in days. Older ones have ended.
UNDER_WAY = ((0.5, "pending"), (2, "confirmed"), (5, "shipped"))
ENDINGS = ["delivered"] * 45 + ["cancelled"] * 3 + ["refused", "returned"]
METHODS = ["cod"] * 4 + ["stripe"] * 2 + ["manual"]
LINE_COUNTS = (1, 1, 1, 1, 2, 2, 2, 3, 3, 5)
SOURCES = ("", "", "instagram", "snapchat", "tiktok", "google", "whatsapp")
SHIPPING = 2500
# One order in so many has a tenth off its first line, by the coupon or else by the offer.
WITH_COUPON, WITH_OFFER = 10, 7
COUPON = "WELCOME"
PLACE = {"country_code": "'SA'", "city": "'الرياض'", "line1": "'شارع الاختبار 1'"}
INVOICED, RETURNED = "document IS NOT NULL", "state = 'returned'"
CLOSED, NOTED = "state IN ('cancelled', 'refused', 'returned')", "state IN ('refused', 'returned')"
SENT = "state IN ('shipped', 'delivered', 'refused', 'returned')"
PAID_AT_DOOR = "method = 'cod' AND state IN ('delivered', 'returned')"
EVENTS = {
    "'placed'": "true",
    "'confirmed'": "state NOT IN ('pending', 'awaiting_payment', 'cancelled')",
    "'shipped'": SENT,
    "state": f"state = 'delivered' OR {CLOSED}",
}


def write_orders(count: int, days: float) -> None:
    """Call it in a transaction."""
    create_temporary("seed", SEED)
    create_temporary("seed_line", SEED_LINE)
    seeds = _seeds(count, days)
    while batch := list(islice(seeds, 20_000)):
        append("seed", [order for order, _ in batch])
        append("seed_line", [line for _, lines in batch for line in lines])
    _write_orders()
    _write_lines()
    _write_money()
    _write_accounts()
    for statement in connection.ops.sequence_reset_sql(no_style(), [OrderKey, Customer]):
        execute(statement)


def campaign_in(source: str, age: float) -> str:
    return f"{source}-{int(age) // 30}" if source else ""


def _seeds(count: int, days: float) -> Iterator[tuple[tuple, list[tuple]]]:
    pick, now, document = random.Random(8), datetime.now(UTC), 0
    variants = list(Variant.objects.order_by("pk").values_list("pk", "price"))
    people = RARE - 1
    for number in range(1, count + 1):
        age = days * (count - number) / count
        at = now - timedelta(days=age)
        key = f"{int(at.timestamp() * 1000):012x}7{pick.getrandbits(12):03x}8{number:015x}"
        moment, method = at.isoformat(" ", "seconds")[:19], METHODS[number % len(METHODS)]
        state = _status(age, method, "delivered" if number == 1 else pick.choice(ENDINGS))
        if is_first := people <= RARE or pick.random() < 0.6:
            people += 1
        person = people if is_first else pick.randint(RARE + 1, people)

        places = {int(len(variants) * pick.random() ** 2) for _ in range(pick.choice(LINE_COUNTS))}
        bought = [(*variants[place], 1 + (place % 5 == 4)) for place in places]
        is_offer = number % WITH_COUPON > 0 and number % WITH_OFFER == 0
        off = bought[0][1] // 10 if is_offer or number % WITH_COUPON == 0 else 0
        goods = sum(price * units for _, price, units in bought)
        total = goods - off + SHIPPING

        is_sent = state in ("shipped", "delivered", "refused", "returned")
        if method == "cod":  # couriers pay within ten days
            is_paid = state == "returned" or (state == "delivered" and age > 10)
        else:
            is_paid = state not in ("awaiting_payment", "cancelled")
        is_invoiced = is_sent or is_paid
        document += is_invoiced + (state in ("refused", "returned"))  # a credit note's number
        source = pick.choice(SOURCES)
        order = (
            *(number, key, moment, age, state, method, *buyer(person), person, int(is_first)),
            *(tracking_number(number) if is_sent else "", source, campaign_in(source, age)),
            *(bought[0][0], goods, off, total, tax_on(total, 1500, included=True)),
            *(total * is_paid, document if is_invoiced else None),
        )
        lines = [
            (key, moment, int(is_offer), place, pk, units, 0 if place else off)
            for place, (pk, _, units) in enumerate(bought)
        ]
        yield order, lines


def _status(age: float, method: str, ending: str) -> str:
    state = next((state for most, state in UNDER_WAY if age < most), ending)
    if method == "cod":
        return state
    if state == "pending":
        return "awaiting_payment" if method == "manual" else "confirmed"
    return "delivered" if state == "refused" else state


def _write_orders() -> None:
    by_coupon = every(WITH_COUPON)
    by_offer = f"off > 0 AND NOT {by_coupon}"
    coupon = build.coupon(code=COUPON)
    (offer,) = agreed_offers([CoveringOffer(build.offer(buy=5), frozenset(), frozenset())], [])
    at_door = when(PAID_AT_DOOR, "amount", "0")
    insert(OrderKey, "seed", id="n", idempotency_key="'key' || n", order_id="id")
    insert(
        Order(
            language="ar",
            currency="SAR",
            shipping=SHIPPING,
            shipping_name="توصيل",
            shipping_cost=1800,
            refusal_cost=3000,
            short_address="RRRD2929",
            tax_rate=1500,
            tax_included=True,
        ),
        "seed",
        id="id",
        number="n + 1000",
        secret="'secret' || n",
        status="state",
        **{"name": "who", "phone": "tel", "email": "mail", "customer_id": "account", **PLACE},
        created_at="at",
        invoiced_at=when(INVOICED, "at"),
        version=" + ".join(when(condition, "1", "0") for condition in EVENTS.values()),
        business=when(every(53), as_json(build.business())),
        source="origin",
        campaign="advert",
        source_details=when("origin <> ''", as_json({"utm_medium": "paid", "click": "gclid"})),
        carrier=when(SENT, "'سمسا'", "''"),
        tracking_number="tracking",
        payment_method="method",
        coupon_code=when(by_coupon, f"'{COUPON}'", "''"),
        coupon_kind=when(by_coupon, "'percent'", "''"),
        coupon_value=when(by_coupon, "1000", "0"),
        offers=when(by_offer, as_json([offer | {"discount": "OFF"}], OFF="off")),
        subtotal="goods",
        discount="off",
        offer_discount=when(by_offer, "off", "0"),
        tax="vat",
        total="amount",
        paid="received",
        with_courier=when(PAID_AT_DOOR, "amount - received", "0"),
        price_at_door=at_door,
        cash_at_door=at_door,
        credited=when(CLOSED, "amount", "0"),
        refunded=when(RETURNED, "amount", "0"),
    )
    for position, (kind, condition) in enumerate(EVENTS.items()):
        place = when("state = 'cancelled'", "1", "3") if kind == "state" else str(position)
        source = f"seed WHERE {condition}"
        insert(OrderEvent, source, order_id="id", position=place, kind=kind, created_at="at")
    redeemed = f"seed WHERE {by_coupon} AND state <> 'cancelled'"
    insert(Redemption(coupon=coupon), redeemed, order_id="id", customer="tel")
    Coupon.objects.filter(pk=coupon.pk).update(uses=Redemption.objects.count())


def _write_lines() -> None:
    # The cross joins make SQLite read the lines in their order, which is that of the new rows.
    sold = "seed_line CROSS JOIN catalog_variant v"
    insert(
        OrderLine(took_stock=True, grams=400),
        f"{sold} CROSS JOIN catalog_product p WHERE v.id = variant AND p.id = v.product_id",
        order_id="order_id",
        position="place",
        variant_id="variant",
        sku="v.sku",
        name="p.name",
        quantity="units",
        unit_cost="v.cost",
        unit_price="v.price",
        total="v.price * units",
        discount="off",
        offer_discount="off * is_offer",
    )
    # Each item first gets all that it will sell, so that its ledger adds up to today's stock.
    insert(
        StockMove(reason=StockMove.Reason.ADJUSTMENT),
        f"{sold} WHERE v.id = variant GROUP BY v.stock_id",
        item_id="v.stock_id",
        delta="sum(units)",
        created_at="min(at)",
    )
    insert(
        StockMove(reason="order"),
        f"{sold} WHERE v.id = variant",
        item_id="v.stock_id",
        delta="-units",
        order_id="order_id",
        created_at="at",
    )


def _write_money() -> None:
    of_order = {"order_id": "id", "created_at": "at"}
    payment = {**of_order, "id": "id", "method": "method", "amount": "amount"}
    sums = {"total": "amount", "tax": "vat"}
    insert(Payment, "seed WHERE received > 0", **payment)
    insert(
        Refund(origin="staff", state="done"), f"seed WHERE {RETURNED}", **payment, payment_id="id"
    )
    insert(
        Credit(parts=[], restocked=False),
        f"seed WHERE {CLOSED}",
        **{**of_order, **sums, "position": "0", "taxable": "amount", "after_invoice": INVOICED},
    )
    # Every document has the first order's details, which gives the table its real size.
    said = snapshot.of_order(Order.objects.earliest("pk"), current_store())
    first = f"document - {when(NOTED, '1', '0')}"
    for position, (condition, number) in enumerate(((INVOICED, first), (NOTED, "document"))):
        source = f"seed WHERE {condition}"
        insert(InvoiceNumber, source, number=number, order_id="id")
        insert(
            Invoice(currency="SAR", snapshot=said),
            source,
            order_id="id",
            position=str(position),
            number=number,
            issued_at="at",
            **{"buyer_name": "who", **sums},
        )
    Counter.objects.update_or_create(id=1, defaults={"last": InvoiceNumber.objects.count()})


def _write_accounts() -> None:
    people = "seed WHERE is_first = 1 AND account IS NOT NULL"
    insert(Customer, people, id="account", email="mail", name="who", created_at="at")
    insert(Address, people, customer_id="account", name="who", phone="tel", **PLACE)
