"""What builds up around orders, each kind for as long as the shop keeps it."""

# ruff: noqa: S106 (SQL for invented tokens)

from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from benchmarks.everything.generate.bulk_sql import as_json, every, insert, when
from benchmarks.everything.generate.orders import SENT, SOURCES, campaign_in
from benchmarks.peers import catalog
from dallah.infra.outbox.jobs import KEEP
from dallah.infra.outbox.models import Job
from dallah.shop.accounts.log import CUSTOMER, acting_as
from dallah.shop.accounts.models import LogEntry
from dallah.shop.campaigns.models import Spend
from dallah.shop.cart.jobs import CART_LIFE
from dallah.shop.cart.models import Cart
from dallah.shop.catalog.models import Product
from dallah.shop.customers.models import Consent, ConsentRecord, Contact, ContactTag, PastOrder
from dallah.shop.invoices.models import ZatcaDocument
from dallah.shop.messaging import sending
from dallah.shop.messaging.models import Message, SendAttempt
from dallah.shop.orders.jobs import mail_buyer
from dallah.shop.orders.models import BlockedPhone
from dallah.shop.reminders import review_requests
from dallah.shop.reminders.models import Reminder
from dallah.shop.reviews.models import Review
from dallah.shop.search.models import Miss
from dallah.shop.shipments.models import Shipment
from dallah.shop.webhooks.models import Delivery, Endpoint
from tests.support import build

ORDER_ID = "CAST(id AS text)"


def write_activity() -> None:
    """Call it after `write_orders`, in the same transaction."""
    _write_reviews()
    _write_reminders()
    _write_messages()
    _write_shipments()
    _write_people()
    _write_spending()
    _write_logs()
    # Only the newest are signed, by `sign_newest`: signing a million would take an hour.
    insert(
        ZatcaDocument(state="accepted", is_standard=False, attempts=1),
        "invoices_invoice WHERE position = 0",
        **{name: name for name in ("order_id", "position", "number", "issued_at")},
        id="order_id",
    )


def _recent(kept_for: timedelta, condition: str = "true") -> str:
    return f"seed WHERE age < {kept_for / timedelta(days=1)} AND {condition}"


def _write_reviews() -> None:
    insert(
        Review(author="نورة ح.", text=" ".join(catalog.SENTENCES[:2])),
        "seed CROSS JOIN catalog_variant v WHERE v.id = variant AND state = 'delivered' "
        f"AND ({every(8)} OR v.product_id = 1)",
        product_id="v.product_id",
        order_id="seed.id",
        created_at="at",
        stars="1 + n %% 5",
        status=when("age < 12", "'pending'", when(every(88), "'rejected'", "'approved'")),
    )


def _write_reminders() -> None:
    common = {"email": "mail", "phone": "tel", "created_at": "at", "due_at": "at"}
    for kind, condition, about in (
        ("review", "state = 'delivered'", {"subject": ORDER_ID}),
        ("checkout", every(7), {"subject": "'old' || n"}),
        ("back_in_stock", every(20), {"variant_id": "variant"}),
    ):
        insert(
            Reminder(kind=kind, state="sent", language="ar"),
            _recent(review_requests.KEPT_FOR, condition),
            **{**common, **about, "token": f"'{kind}' || n", "sent_at": "at"},
        )
    sold_out = """(SELECT v.id AS awaited, row_number() OVER (ORDER BY v.id) AS place
        FROM catalog_variant v JOIN catalog_stockitem s ON s.id = v.stock_id WHERE quantity = 0)"""
    insert(
        Reminder(kind="back_in_stock", language="ar"),
        f"seed JOIN {sold_out} AS wanted ON place = 1 + n / 10 %% 9 WHERE age < 80 AND {every(10)}",
        **{**common, "token": "'waiting' || n", "variant_id": "awaited"},
    )
    draft = {"name": "سارة", "phone": "0551112233", "city": "جدة", "line1": "شارع 5"}
    for copy in "ab":  # two carts are left for each that is bought
        insert(
            Cart,
            _recent(CART_LIFE),
            token=f"'{copy}' || n",
            lines=as_json([["VARIANT", 1, 9000]], VARIANT="variant"),
            updated_at="at",
            draft=when("age < 0.25", as_json(draft), as_json({})),
            drafted_at=when("age < 0.25", "at"),
        )


def _write_messages() -> None:
    source = _recent(sending.KEPT_FOR)
    insert(
        Message(kind="confirm", language="ar", values={"number": "1001", "total": "145.00"}),
        source,
        id="id",
        key="'order' || n",
        subject=ORDER_ID,
        phone="tel",
        token="'m' || n",
        created_at="at",
        expires_at="at",
    )
    insert(
        SendAttempt(channel="whatsapp"),
        source,
        id="id",
        message_id="id",
        reference="'wamid.' || n",
        started_at="at",
        state=when(every(97), "'failed'", "'read'"),
    )


def _write_shipments() -> None:
    in_a_year = f"'{timezone.now() + timedelta(days=365):%Y-%m-%d %H:%M:%S}'"
    insert(
        Shipment(carrier="smsa", grams=800, boxes=1, fingerprint="0" * 64),
        f"seed WHERE {SENT} AND {every(2)}",
        order_id="id",
        position="0",
        reference="'R' || n",
        number="tracking",
        cash=when("method = 'cod'", "amount", "0"),
        created_at="at",
        sent_at="at",
        state=when("state = 'shipped'", "'in_transit'", "'delivered'"),
        # No simulator knows these parcels, so they are watched but never due.
        check_at=when("state = 'shipped'", when("false", "at", in_a_year)),
    )


def _write_people() -> None:
    agreed = f"seed WHERE is_first = 1 AND {every(3, 'person')}"
    answer = {"channel": "email", "is_granted": True, "source": "customer"}
    given = {"address": "mail", "answered_at": "at", "recorded_at": "at"}
    insert(Consent(**answer), agreed, **given)
    insert(ConsentRecord(**answer, place="checkout"), agreed, **given, order_number="n + 1000")
    person = {"name": "who", "email": "mail", "phone": "tel"}
    imported = f"seed WHERE is_first = 1 AND {every(10, 'person')}"
    insert(Contact(source="salla"), imported, **person, created_at="at")
    insert(ContactTag(name="vip"), f"customers_contact WHERE {every(5, 'id')}", contact_id="id")
    lines = [{"name": "بن هرري", "sku": "OLD-1", "quantity": 2, "total": 9000}] * 3
    insert(
        PastOrder(source="salla", status="completed", currency="SAR", lines=lines),
        f"seed WHERE {every(10, 'person')}",
        **{**person, "number": "'S' || n", "placed_at": "at", "total": "amount"},
    )
    blocked = f"seed WHERE is_first = 1 AND state = 'refused' AND {every(5)}"
    insert(BlockedPhone(reason="رفض الاستلام"), blocked, phone="tel", created_at="at")


def _write_spending() -> None:
    today = timezone.localdate()
    Spend.objects.bulk_create(
        Spend(
            source=source,
            campaign=campaign_in(source, age),
            amount=500_000,
            first_day=today - timedelta(days=age + 29),
            last_day=today - timedelta(days=age),
        )
        for source in filter(None, SOURCES)
        for age in range(0, 360, 30)
    )


def _write_logs() -> None:
    with acting_as("owner@example.com"):
        build.edit_product(Product.objects.earliest("pk"), summary="من محاصيل هذا العام")
    insert(
        LogEntry.objects.latest("pk"),
        f"seed WHERE {every(2)}",
        created_at="at",
        actor=when(every(10), f"'{CUSTOMER}'", "'owner@example.com'"),
    )
    job = {"task": mail_buyer.module_path, "queue": "default", "attempts": 1}
    job["args"] = [str(UUID(int=0)), 0]
    times = {"created_at": "at", "ended_at": "at"}
    for _ in range(6):
        insert(Job(**job, state="done"), _recent(KEEP[Job.State.DONE]), **times)
    dead = Job(**job, state="dead", error="SMTPRecipientsRefused: no such user")
    insert(dead, _recent(KEEP[Job.State.DEAD], every(500)), **times)
    endpoint = Endpoint.objects.get()
    insert(
        Delivery(endpoint=endpoint, event_type="order.paid", body="x" * 1500, state="delivered"),
        _recent(timedelta(days=30)),
        id="id",
        subject=ORDER_ID,
        created_at="at",
        attempted_at="at",
    )
    missed = {"key": "'miss' || n", "query": "'miss' || n", "count": "1 + n %% 40", "last_at": "at"}
    insert(Miss, _recent(timedelta(days=30), every(20)), **missed)
