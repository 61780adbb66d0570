"""Every text that can hold a buyer's details is erased and exported, or kept for a reason."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import models
from django.urls import reverse
from django.utils import timezone

from dallah.infra.crypto.encryption import encrypt_secret
from dallah.infra.events.storing import store_events
from dallah.infra.outbox.models import Job
from dallah.infra.uuid7 import uuid7
from dallah.shop.cart.models import Cart
from dallah.shop.catalog.chosen_addons import ChosenAddon
from dallah.shop.catalog.models import Product
from dallah.shop.checkout.choices import Choices
from dallah.shop.customers.models import Address, Consent, ConsentRecord, Customer, SignInCode
from dallah.shop.exports.models import ExportFile
from dallah.shop.fulfilment.progress import deliver_order
from dallah.shop.fulfilment.undo import cancel_order, refund_order
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.messaging.models import Message
from dallah.shop.order_batches.models import OrderBatch
from dallah.shop.orders.models import BlockedPhone, Order, OrderLine
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.payments.models import Attempt, Notice, Payment, Reference
from dallah.shop.pricing.models import Coupon
from dallah.shop.reminders.models import Reminder
from dallah.shop.reports.summing import update_sums
from dallah.shop.reviews.models import Review
from dallah.shop.webhooks.events import EVENTS
from dallah.shop.webhooks.models import Endpoint
from tests.support import build
from tests.support.accounts import ask_for_link, register
from tests.support.html import Page
from tests.support.sheets import run
from tests.support.shopping import add
from tests.web.backoffice.browsing import form_at, press

# A new text column or table needs a place in one of these four. If it can hold what a buyer or
# staff type about a person, also handle it in `customers/erasure.py` and `customers/export.py`.
ERASED_AND_EXPORTED = {
    "cart.Cart": "draft",
    "customers.Customer": "name email phone",
    "messaging.Message": "kind phone values answer",
    "messaging.SendAttempt": "channel",
    "customers.Address": "name phone country_code city district line1 short_address",
    "customers.Contact": "name email phone note addresses",
    "customers.ContactTag": "name",
    "customers.Consent": "address",
    "customers.ConsentRecord": "address wording",
    "customers.PastOrder": "name email phone address billing_address note tracking_number",
    "orders.Order": """name phone email city district line1 short_address note tracking_number
        business source_details tracking_link""",
    "shipments.Shipment": "reference number detail",
    "orders.OrderLine": "addons",  # the text in each
    "orders.OrderEvent": "text",
    "orders.Credit": "reason",
    "reviews.Review": "author text reply",
    "reminders.Reminder": "wording",
    "orders.BlockedPhone": "phone reason",
    "payments.Payment": "reference",
}
# Secrets, digests, and copies of what the export has already.
ERASED = {
    "cart.Cart": "token lines names coupon attempts",
    "customers.Customer": "password cart_token",
    "customers.CustomerSession": "digest",
    "customers.AccountLink": "email language",
    "customers.SignInCode": "digest phone code",
    "messaging.Message": "key subject language secret token source",
    "messaging.SendAttempt": "reference detail",
    "events.Unsent": "event_type subject body",
    "orders.Order": "secret address_hash network_hash",
    "exports.ExportFile": "kind query actor language problem token name content_type version",
    "order_batches.OrderBatch": "actor role language options items",
    "order_batches.ItemResult": "fault plan",
    "orders.OrderKey": "idempotency_key request_digest",
    "outbox.Job": "error",
    "payments.Attempt": "url",
    "pricing.Redemption": "customer",
    "reminders.Reminder": "token subject email phone language",
    "reports.AccountSums": "phone email",
    "reports.GuestSums": "key phone email",
    "reports.SummedOrder": "buyer phone email",
    "shipments.Shipment": "fingerprint label label_url",
    "webhooks.Delivery": "event_type subject body",
}
KEPT = {
    # An issued document never changes. The export has it.
    "invoices.Invoice": "buyer_name currency snapshot",
    "invoices.ZatcaDocument": "snapshot hash signed cleared qr messages",
    # The shop's own words and codes, and which of its staff acted.
    "orders.Order": """language entered_by country_code currency carrier coupon_code coupon_kind
        shipping_name shipping_name_en shipping_note coupon_limits offers source campaign
        payment_method payment_name payment_name_en payment_instructions return_units summed_as""",
    "orders.OrderLine": "sku name name_en options options_en vat_reason domestic_terms",
    "orders.OrderEvent": "kind actor method",
    "orders.Credit": "parts",
    "payments.Payment": "method name name_en sheet actor",
    "payments.Refund": "method actor",
    "shipments.Shipment": "carrier",
    "customers.PastOrder": """source_id number source_status lines currency coupon_code
        payment_method shipping_method""",
    # Amounts, by the names of groups. An erased order's city leaves them: see test_sums.
    "reports.SummedOrder": "facts",
    "reports.SumRow": "kind step start key",
    # A keyed hash, which keeps an import from bringing an erased person back.
    "customers.ErasedIdentifier": "digest",
    # Orders' ids and numbers, and 48-bit digests of whole rows.
    "cash.CourierSheet": "order_ids actor",
    "cash.CourierReport": "digest rows",
    # A gateway's ids, and nothing of the body of its webhooks.
    "payments.Attempt": "gateway reference",
    "payments.Reference": "gateway reference",
    "payments.Notice": "source event_id kind reference",
    # Jobs are given ids, and the log names a buyer's fields without copying them.
    "outbox.Job": "task queue args kwargs origin",
    "accounts.LogEntry": "actor actions subject subject_model subject_id changes action path",
    # Kept for a day, and encrypted with a key that only the browser's own request yields.
    "submissions.Submission": "digest response",
}
NOT_ABOUT_BUYERS = """admin auth backups catalog contenttypes design pagecache pages pictures pixels
    bulk_edits feeds invoices.ZatcaUnit
    search sessions smtp store transfer accounts.ApiToken accounts.Invitation
    provider_tests shipments.CarrierAccount
    messaging.ChannelAccount messaging.MessageSettings messaging.SmsText
    campaigns reports.Coverage
    accounts.RecoveryCode accounts.User events.Turn orders.ArchivedMonth outbox.Schedule
    payments.Option pricing.Coupon outbox.Restore pricing.ShippingRate pricing.Promotion
    webhooks.Endpoint""".split()  # noqa: SIM905

TEXT = (models.CharField, models.TextField, models.JSONField, models.BinaryField)
HIND = {"name": "هند القحطاني", "phone": "0559876543", "email": "hind@example.com"}
PHONE = "+966559876543"
IBAN = "SA0380000000608010167519"


def columns(*tables):
    return [
        (apps.get_model(label), name)
        for table in tables
        for label, names in table.items()
        for name in names.split()
    ]


def stored(*, but=()):
    tables = [model for model in apps.get_models() if model._meta.label not in but]
    return str([list(model._base_manager.values_list()) for model in tables])


def closed_order(**buyer):
    return cancel_order(build.order(("BN", 1), buyer=build.buyer(**HIND | buyer)).id, actor="")


@pytest.fixture
def account(owner, visitor):
    """The page of an account that has one finished order."""
    product = build.product(sku="BN", stock=None)
    add(register(visitor, HIND["email"], HIND["name"]), product.pk)
    customer = Customer.objects.get()
    Order.objects.filter(pk=closed_order().pk).update(customer_id=customer.pk)
    return f"/admin/customers/{customer.pk}/"


def test_every_text_column_has_a_decision():
    free_text = {
        (model, column.name)
        for model in apps.get_models()
        if not {model._meta.label, model._meta.app_label} & set(NOT_ABOUT_BUYERS)
        for column in model._meta.concrete_fields
        if isinstance(column, (*TEXT, models.GenericIPAddressField)) and not column.choices
    }

    assert free_text == set(columns(ERASED_AND_EXPORTED, ERASED, KEPT))


def test_each_column_is_erased_and_exported_as_decided(owner, visitor, account):
    Endpoint.objects.create(
        secret=encrypt_secret("x"), events=list(EVENTS), url="https://shop.test/"
    )
    Coupon.objects.create(code="TEN", kind=Coupon.Kind.PERCENT, value=1000)
    order = build.order(("BN", 1), buyer=build.buyer(**HIND), choices=Choices(coupon="TEN"))
    mark_paid(order.id, actor="")
    ExportFile.objects.create()
    batch = OrderBatch.objects.create(state="done", total=1, items=[], options={})
    batch.results.create(position=0, order_id=order.id)
    deliver_order(order.id, actor="")
    ask_for_link(visitor, HIND["email"], "reset")
    now, customer = timezone.now(), Customer.objects.get()
    times = dict.fromkeys(("created_at", "shown_at", "expires_at"), now)
    attempt = Attempt.objects.create(id=uuid7(now), order=order, amount=1, state="closed", **times)
    Reference.objects.create(
        gateway="stripe", reference="cs_1", order_id=order.pk, attempt_id=attempt.id
    )
    notice = Notice.objects.create(source="stripe", event_id="evt_1", reference="cs_1")
    Job.objects.exclude(args__0=str(order.pk)).delete()
    Job.objects.create(task="dallah.shop.payments.notices.settle_notice", args=[notice.pk])
    order.shipments.create(position=0, cash=0, grams=1, boxes=1)
    Address.objects.create(customer=customer, phone=PHONE)
    BlockedPhone.objects.create(phone=PHONE)
    Customer.objects.update(phone=PHONE)
    SignInCode.objects.create(digest="a", phone=PHONE, sent_at=now, expires_at=now)
    message = Message.objects.create(phone=PHONE, subject=str(order.pk), expires_at=now)
    message.attempts.create()
    Review.objects.create(order_id=order.pk, product=Product.objects.get(), stars=5)
    Reminder.objects.create(token="t", subject=str(order.pk), email=HIND["email"], phone=PHONE)
    run(f"email,phone,tags,accepts marketing\n{HIND['email']},{PHONE},vip,yes")
    run(f"order,date,total,email,phone\n7,2025-01-01,10,{HIND['email']},{PHONE}")
    store_events("order.paid", [{"id": order.pk}])
    # These tie the rows to the person, so they keep their values.
    ties = {"email", "phone", "subject", "token", "cart_token", "lines", "idempotency_key"}
    ties |= {"buyer"}
    update_sums()
    OrderLine.objects.update(addons=[ChosenAddon("نقش", "", "", "", "لأم هند", 0)._asdict()])
    assert Cart.objects.update(draft={"line1": "شارع هند"}, drafted_at=now)
    marks = {}
    for n, (model, name) in enumerate(columns(ERASED_AND_EXPORTED, ERASED)):
        if name in ("addons", "addresses", "draft"):  # these have a structure of their own
            continue
        is_tie = name in ties or (model in (Consent, ConsentRecord) and name == "address")
        if not is_tie and not model._meta.get_field(name).primary_key:
            mark = b"%PDF" if name == "label" else chr(0x4E00 + n)
            assert model.objects.update(**{name: mark}), f"No {model} to test with."
        marks[model, name] = set(map(str, model.objects.values_list(name, flat=True)))

    export = press(owner, f"{account}export/", confirmed=PHONE).text
    press(owner, f"{account}erase/")

    for text in ("لأم هند", "شارع هند"):
        assert (text in export, text in stored()) == (True, False)
    exported = [key for key in columns(ERASED_AND_EXPORTED) if key in marks]
    assert [key for key in exported if not all(each in export for each in marks[key])] == []
    assert [
        (model, name)
        for (model, name), before in marks.items()
        if before & set(map(str, model.objects.values_list(name, flat=True)))
    ] == []


def test_what_staff_type_about_her_is_exported_and_then_nowhere(owner, account):
    paid, cancelled = (build.order(("BN", 1), buyer=build.buyer(**HIND)) for _ in range(2))
    typed = [
        (paid, "order_pay", {"reference": f"من هند {IBAN}"}),
        (cancelled, "order_cancel", {"reason": "هند مسافرة إلى أبها"}),
    ]
    for order, page, fields in typed:
        form = form_at(owner, reverse(f"admin:{page}", args=[order.pk]), next(iter(fields)))
        assert form.submit(fields).status_code == 302
    deliver_order(paid.id, actor="")
    form_at(owner, "/admin/blocked-phones/", "reason").submit({"phone": PHONE, "reason": "هند"})
    build.run_jobs()

    export = press(owner, f"{account}export/").json()
    press(owner, f"{account}erase/")

    assert export["orders"][0]["credits"][0]["reason"] == "هند مسافرة إلى أبها"
    assert export["orders"][1]["payments"][0]["reference"] == f"من هند {IBAN}"
    assert export["orders"][1]["documents"][0]["buyer_name"] == HIND["name"]
    left = stored(but=["invoices.Invoice"])
    assert [each for each in ("هند", IBAN, "أبها", "559876543", "hind@") if each in left] == []


def test_issued_documents_and_a_gateways_id_stay(owner, account):
    order = mark_paid(build.order(("BN", 1), buyer=build.buyer(**HIND)).id, actor="")
    deliver_order(order.id, actor="")
    refund_order(order.id, CreditRequest("تالف", amount=1000), actor="")
    Payment.objects.update(method="stripe", reference="pi_1")
    documents = list(order.invoices.values())

    press(owner, f"{account}erase/")

    assert (list(order.invoices.values()), Payment.objects.get().reference) == (documents, "pi_1")
    assert (len(documents), order.credits.get().reason) == (2, "")
    assert owner.get(reverse("admin:order", args=[order.pk])).status_code == 200


def test_erasure_takes_the_guest_orders_of_her_phone(owner, account):
    guest, stranger = closed_order(email=""), closed_order(email="", phone="0501111111")
    assert "under this number: 1" in Page(owner.get(f"{account}erase/")).text

    press(owner, f"{account}erase/")

    assert [Order.objects.get(pk=o.pk).name for o in (guest, stranger)] == ["", HIND["name"]]


def test_erasure_spares_a_phone_that_staff_say_is_someone_elses(owner, account):
    mother = closed_order(name="أم هند", email="")
    BlockedPhone.objects.create(phone=PHONE)

    press(owner, f"{account}erase/", spared=PHONE)

    assert list(Order.objects.exclude(name="")) == [mother]
    assert (BlockedPhone.objects.count(), Customer.objects.count()) == (1, 0)


@pytest.mark.parametrize("asker", ["account", "guest"])
def test_typing_someones_phone_gives_nothing_of_theirs(owner, account, visitor, asker):
    closed_order(email="", line1="زقاق الياسمين 7")
    closed_order(email="", line1="بيت الجيران", phone="0501111111")
    if asker == "guest":
        account = f"/admin/customers/{closed_order(email='curious@example.com').pk}/"
    BlockedPhone.objects.create(phone=PHONE, reason="رفضت الاستلام")
    theirs = ("زقاق الياسمين 7", "رفضت الاستلام", "بيت الجيران")

    def exported(**confirmed):
        return [
            each for each in theirs if each in press(owner, f"{account}export/", **confirmed).text
        ]

    assert exported() == exported(confirmed="+966501111111") == []
    assert "زقاق" not in visitor.get("/account").text
    assert Page(owner.get(account)).value("confirmed") == PHONE
    assert exported(confirmed=PHONE) == ["زقاق الياسمين 7", "رفضت الاستلام"]


def test_the_upgrade_finishes_an_earlier_erasure(account):
    erased, other = (build.order(("BN", 1)) for _ in range(2))
    for order in (erased, other):
        mark_paid(order.id, actor="", reference=IBAN)
        cancel_order(order.id, actor="", reason="مسافرة")
    Order.objects.filter(pk=erased.pk).update(name="", phone="")

    migration = import_module("dallah.shop.customers.migrations.0002_finish_erasures")
    migration.finish_erasures(apps, None)

    assert [(o.payments.get().reference, o.credits.get().reason) for o in (erased, other)] == [
        ("", ""),
        (IBAN, "مسافرة"),
    ]
