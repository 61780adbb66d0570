"""The other copy is a real dump of the shop, taken at another moment."""

import itertools

import pytest
from django.apps import apps
from django.db import connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper

from dallah.infra.backups.dump import dump
from dallah.infra.database.copying import copy_tables, tables_of
from dallah.infra.outbox.models import Job
from dallah.shop.catalog.models import StockMove
from dallah.shop.checkout.choices import Choices
from dallah.shop.checkout.edit_order import edit_order
from dallah.shop.checkout.items import LineRequest
from dallah.shop.customers.erasure import _forget_orders
from dallah.shop.customers.models import Customer
from dallah.shop.fulfilment.progress import add_note
from dallah.shop.fulfilment.undo import cancel_order, refund_order
from dallah.shop.integrity import find_problems
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.invoices.models import Invoice, ZatcaDocument
from dallah.shop.invoices.numbers import set_numbers_aside
from dallah.shop.invoices.zatca.reissue import reissue
from dallah.shop.invoices.zatca.status import current_status
from dallah.shop.orders.models import ArchivedMonth, Order, OrderKey
from dallah.shop.orders.tables import order_tables
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.pricing.models import Coupon
from dallah.shop.recovery import differences
from dallah.shop.recovery.copy_back import CopyBackResult, copy_back
from dallah.shop.recovery.numbers import ranges_set_aside
from dallah.shop.reports.queues import queue_of
from dallah.shop.reports.summing import update_sums
from dallah.shop.store.models import current_store
from tests.support import build, zatca
from tests.support.activity_log import logged
from tests.support.carriers.shipping import book, cash_order
from tests.support.carriers.simulator import waybills_in
from tests.support.invoicing import paid_order, set_store

ONE = ("BN", 1)


@pytest.fixture
def snapshot(shop, tmp_path):
    """Returns the alias of a copy of the shop as it is now."""
    build.product(sku="BN", stock=10)
    aliases, numbers = [], itertools.count()

    def take():
        aliases.append(alias := f"copy{next(numbers)}")
        dump(tmp_path / alias)
        own = {"ENGINE": "django.db.backends.sqlite3", "NAME": tmp_path / alias, "OPTIONS": {}}
        connections[alias] = DatabaseWrapper(connection.settings_dict | own, alias)
        return alias

    yield take
    for alias in aliases:
        connections[alias].close()
        del connections[alias]


def go_back_to(alias):
    with transaction.atomic():
        copy_tables(apps, connections[alias], connections["default"])


def delete(*orders):
    with transaction.atomic():
        for table in reversed(order_tables()):
            rows = table.model.objects.filter(**{f"{table.column}__in": [o.pk for o in orders]})
            rows.delete()


def everything(but=()):
    return {
        table.name: sum(map(table.fingerprint, table.read(connection)))
        for table in tables_of(apps)
        if not table.name.startswith(but)
    }


def test_deleted_orders_come_back_exactly_and_later_ones_stay(snapshot, monkeypatch):
    monkeypatch.setattr(differences, "AT_ONCE", 2)
    orders = [paid_order(ONE), build.order(ONE), paid_order(("BN", 2))]
    cancel_order(orders[2].id, actor="test")
    source = snapshot()
    add_note(orders[1].id, "لاحقًا", actor="test")
    paid_order(ONE)
    before = everything(but="accounts_logentry")
    delete(orders[0], orders[2])
    deleted = everything()

    assert copy_back(source, dry_run=True) == CopyBackResult(copied=[1001, 1003])
    assert everything() == deleted
    assert copy_back(source, dry_run=False) == CopyBackResult(copied=[1001, 1003])
    assert everything(but="accounts_logentry") == before
    assert copy_back(source, dry_run=False) == CopyBackResult()
    assert [entry.subject for entry in logged(actor="command-line")] == ["#1001", "#1003"]


def test_an_order_that_was_summed_only_there_counts_in_the_reports_here(snapshot):
    empty = snapshot()
    order = paid_order(ONE)
    update_sums()
    source = snapshot()
    go_back_to(empty)
    update_sums()

    assert copy_back(source, dry_run=False).copied == [order.number]
    assert queue_of("to_ship", current_store().time_zone).orders == 1


def test_an_archived_month_stays_in_its_archive(snapshot):
    old, new = sorted([build.order(ONE), build.order(ONE)], key=lambda order: order.pk)
    source = snapshot()
    delete(old, new)
    ArchivedMonth.objects.create(
        month="2026-01", first_id=old.pk, end_id=new.pk, orders=1, last_event_at=old.created_at
    )

    assert copy_back(source, dry_run=False) == CopyBackResult(copied=[new.number])


def test_a_mistake_that_also_took_the_key_and_the_ledger(snapshot):
    order = build.order(("BN", 3))
    source = snapshot()
    delete(order)
    OrderKey.objects.all().delete()
    StockMove.objects.filter(order_id=order.id).delete()

    assert copy_back(source, dry_run=False) == CopyBackResult(copied=[1001])
    assert (build.stock_of("BN"), list(find_problems())) == (7, [])


def test_a_lost_regions_orders_take_their_stock_coupon_and_numbers(snapshot):
    Coupon.objects.create(code="TEN", kind="percent", value=1000)
    paid, edited = build.order(ONE), build.order(ONE)
    cancelled = build.order(ONE, choices=Choices(coupon="TEN"))
    copied = snapshot()
    mark_paid(paid.id, actor="test")
    edit_order(edited.id, lines=[LineRequest("BN", 2)], buyer=build.buyer(), actor="test")
    cancel_order(cancelled.id, actor="test")
    lost = [paid_order(ONE, choices=Choices(coupon="TEN")) for _ in range(2)]
    home = snapshot()
    go_back_to(copied)
    assert set_numbers_aside(5) == range(1, 6)
    mark_paid(build.order(ONE, key="x", buyer=build.buyer(phone="0500000009")).id, actor="test")
    OrderKey.objects.filter(pk__gt=3).update(id=50)  # as the promotion's skip would have it
    Order.objects.filter(number__gt=1003).update(number=1050)
    assert list(find_problems()) == []
    jobs = Job.objects.count()

    outcome = copy_back(home, dry_run=False)

    assert outcome == CopyBackResult(
        copied=[each.number for each in lost], updated=[1001, 1002, 1003]
    )
    assert list(find_problems()) == []
    assert (build.stock_of("BN"), Coupon.objects.get().uses) == (4, 2)
    assert sorted(Invoice.objects.values_list("number", flat=True)) == [1, 2, 3, 6]
    assert (ranges_set_aside(), Job.objects.count()) == ([(4, 5)], jobs)


def test_units_that_were_sold_in_both_regions_are_named(snapshot):
    copied = snapshot()
    build.order(ONE)
    lost = build.order(("BN", 4), key="lost")
    delete(Order.objects.get(number=1001))
    home = snapshot()
    go_back_to(copied)
    here = build.order(("BN", 9))
    OrderKey.objects.update(id=50)
    Order.objects.filter(pk=here.pk).update(number=1050)

    assert copy_back(home, dry_run=False) == CopyBackResult(
        [lost.number], short=[(lost.number, "BN", 3)]
    )
    assert (build.stock_of("BN"), list(find_problems())) == (0, [])


def test_numbers_beyond_those_given_here_are_never_given_again(snapshot):
    copied = snapshot()
    paid_order(ONE)
    home = snapshot()
    go_back_to(copied)

    copy_back(home, dry_run=False)

    later = paid_order(ONE)
    assert (later.number, later.invoices.get().number, list(find_problems())) == (1002, 2, [])


def sent_again():
    build.order(ONE, key="lost")
    OrderKey.objects.update(id=50)


def same_number():
    build.order(ONE)
    OrderKey.objects.update(id=1)


def same_invoice_number():
    paid_order(ONE)
    OrderKey.objects.update(id=50)


@pytest.mark.parametrize(
    ("meanwhile", "why"),
    [
        (sent_again, "its buyer sent it again, and it is order 1050 here"),
        (same_number, "another order has its number here"),
        (same_invoice_number, "another document has its invoice number, 1, here"),
    ],
)
def test_an_order_that_clashes_changes_nothing(snapshot, meanwhile, why):
    copied = snapshot()
    paid_order(ONE, key="lost")
    home = snapshot()
    go_back_to(copied)
    meanwhile()
    before = everything()

    assert copy_back(home, dry_run=False) == CopyBackResult(left=[(1001, why)])
    assert everything() == before


def test_changes_here_and_erasures_are_never_overwritten(snapshot):
    forked, erased = build.order(ONE), build.order(ONE)
    copied = snapshot()
    for order in (forked, forked, erased):
        add_note(order.id, "هناك", actor="test")
    home = snapshot()
    go_back_to(copied)
    add_note(forked.id, "هنا", actor="test")
    _forget_orders([erased])
    before = everything()

    assert copy_back(home, dry_run=False).left == [
        (1001, "it has been changed both here and there"),
        (1002, "its buyer has been erased here"),
    ]
    assert everything() == before


@pytest.mark.parametrize(("email", "is_theirs"), [("a@example.com", True), ("b@x.com", False)])
def test_an_order_never_joins_a_strangers_account(snapshot, email, is_theirs):
    account = Customer.objects.create(email="a@example.com")
    order = build.order(ONE, customer_id=account.pk)
    source = snapshot()
    delete(order)
    Customer.objects.update(email=email)

    copy_back(source, dry_run=False)

    assert Order.objects.get().customer_id == (account.pk if is_theirs else None)


def test_the_audit_excuses_only_numbers_that_were_set_aside(snapshot):
    first = paid_order(ONE)
    set_numbers_aside(2)
    assert list(find_problems()) == []
    paid_order(ONE)
    assert list(find_problems()) == []

    first.invoices.all().delete()

    assert [each.message for each in find_problems()] == [
        "No invoice or credit note has a number from 1 to 3."
    ]


def test_an_orders_signed_xml_comes_back_with_it_and_ends_the_chain_here(snapshot, fatoora):
    set_store(**zatca.SETTINGS)
    zatca.onboard()
    fatoora.errors, rejected = ["BR-KSA-37"], zatca.sell()
    zatca.send()
    backup = snapshot()
    fatoora.errors = []
    refund_order(rejected.order_id, CreditRequest("إرجاع", {"0": 1}), actor="test")
    reissue(rejected.pk)
    zatca.sell()
    zatca.send()
    documents = ZatcaDocument.objects.order_by("counter")
    whole = [(each.reference, each.state, each.xml) for each in documents.all()]
    source = snapshot()
    go_back_to(backup)

    assert copy_back(source, dry_run=False) == CopyBackResult(copied=[1002], updated=[1001])

    assert [(each.reference, each.state, each.xml) for each in documents.all()] == whole
    assert (len(whole), current_status().name, list(find_problems())) == (4, "paused", [])


def test_a_booking_comes_back_with_its_order_and_its_label(snapshot, smsa):
    order, before = cash_order(), snapshot()
    book(smsa, order)
    after = snapshot()
    go_back_to(before)

    assert copy_back(after, dry_run=False).updated == [1001]

    assert Order.objects.get().is_booked
    assert waybills_in(order.shipments.get().label) == [smsa.parcel.number]
