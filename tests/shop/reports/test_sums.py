"""The stored sums: whatever has changed and however far the job has got, figures stay right."""

import json
from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from django.db import connection, transaction
from django.db.models import Count, F, Sum
from django.utils import timezone

from dallah.infra.database.batches import Pace
from dallah.infra.database.time_limits import REQUEST, limited
from dallah.shop.catalog.models import Product
from dallah.shop.checkout.edit_order import Changes, edit_order
from dallah.shop.checkout.items import LineRequest
from dallah.shop.customers import segments
from dallah.shop.customers.erasure import erase
from dallah.shop.customers.models import Consent, Contact, Customer, PastOrder
from dallah.shop.customers.people import claim_guest_orders, guest_of
from dallah.shop.customers.segments import Segment, members_of
from dallah.shop.fulfilment import progress, undo
from dallah.shop.integrity import find_problems
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.orders.models import CLOSED, UNSUMMED, ArchivedMonth, Credit, Order
from dallah.shop.orders.parts import parts_left
from dallah.shop.orders.status import lock_order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.payments.models import Payment
from dallah.shop.payments.voiding import void_payment
from dallah.shop.refusal import Refusal
from dallah.shop.reports import summing, sums
from dallah.shop.reports.demand import best_sellers, placed_in
from dallah.shop.reports.jobs import sum_orders
from dallah.shop.reports.models import FIRST_ID, LAST_ID, Coverage, GuestSums, SummedOrder, SumRow
from dallah.shop.reports.order_profit import total_of
from dallah.shop.reports.period import DAY, Period
from dallah.shop.reports.profit import Grouping, profit_in
from dallah.shop.reports.queues import queue_of
from dallah.shop.reports.records import QUEUES
from dallah.shop.reports.sales import sales_in
from dallah.shop.reports.summing import rebuild_sums, update_sums
from dallah.shop.reports.takings import takings_in
from dallah.shop.store.models import Store, current_store
from tests.support import build
from tests.support.together import together

SKUS = "ABCDE"
STAFF = {"actor": "staff@example.com"}
SEGMENTS = [
    Segment(),
    Segment(sort="spent"),
    Segment(least_orders=2, sort="orders"),
    Segment(least_spent=20000),
    Segment(idle_days=9),
    Segment(idle_days=5, least_orders=1, channel="email"),
    Segment(channel="sms", sort="spent"),
    Segment(tag="vip"),
]


@pytest.fixture
def goods(shop, configure):
    configure(rate_limits="off")
    for at, sku in enumerate(SKUS):
        build.product(sku, sku=sku, price=10000 + 1300 * at, stock=None, taxable=sku != "E")


def buyer(digit, **fields):
    return build.buyer(phone=f"050000000{digit}", email=f"b{digit}@example.com", **fields)


def today():
    zone = current_store().time_zone
    return Period(day := timezone.localdate(timezone=zone), day, zone)


def delivered(*lines, digit=1):
    return progress.deliver_order(build.order(*lines, buyer=buyer(digit)).pk, **STAFF)


def sum_problems():
    return [each.message for each in find_problems() if each.code == "report_sums"]


class Trade:
    """Months of random trade, in which the job runs now and then and is often cut short."""

    def __init__(self, seed, monkeypatch):
        self.random, self.now = Random(seed), datetime(2026, 2, 20, 20, tzinfo=UTC)
        monkeypatch.setattr(timezone, "now", lambda: self.now)
        self.done = Counter()
        for digit in (1, 2, 3):
            Consent.objects.create(
                address=f"b{digit}@example.com", channel="email", is_granted=True
            )
            Consent.objects.create(
                address=f"+96650000000{digit + 2}", channel="sms", is_granted=True
            )
        Contact.objects.create(phone="+966500000002", source="staff").tags.create(name="VIP")
        for digit in (1, 6):
            person = {"phone": f"+96650000000{digit}", "source": "salla"}
            Contact.objects.create(**person)
            PastOrder.objects.create(**person, placed_at=self.now, currency="SAR", total=15000)
        Contact.objects.create(email="b4@example.com", source="staff").tags.create(name="VIP")

    def take_a_step(self):
        self.now += timedelta(hours=self.random.choice([0.1, 1, 3, 40]))
        steps = [*[self.place] * 3, *[self.advance] * 6, self.edit, self.refund, self.void]
        step = self.random.choice([*steps, self.close, self.register, self.erase])
        try:
            step()
        except (Refusal, IndexError):  # no order is fit for it
            return
        self.done[step.__name__] += 1

    def run_job(self):
        if self.random.random() < 0.08:  # Cairo has daylight saving time, and Riyadh has not
            Store.objects.update(
                country_code="EG" if current_store().country_code == "SA" else "SA"
            )
        work = summing._Work()
        for _ in range(self.random.choice([0, 1, 2, 50])):
            if work.is_left():
                work.take_step(Pace(gap=0))

    def _order(self, **conditions):
        return self.random.choice(Order.objects.filter(**conditions).order_by("number"))

    def _details(self):
        lines = [LineRequest(sku, self.random.randint(1, 3)) for sku in self.random.sample(SKUS, 2)]
        city = self.random.choice(["الرياض", "جدة"])
        return lines, buyer(self.random.randint(1, 7), city=city)

    def place(self):
        lines, who = self._details()
        source = {"utm_source": self.random.choice(["instagram", "snap"]), "utm_campaign": "eid"}
        with self._at_home():
            build.order(*lines, buyer=who, source=source)

    def edit(self):
        lines, who = self._details()
        with self._at_home():
            pk = self._order(status__in=["pending", "confirmed"]).pk
            edit_order(pk, buyer=who, lines=lines, changes=Changes(), **STAFF)

    @contextmanager
    def _at_home(self):
        country = current_store().country_code
        Store.objects.update(country_code="SA")
        try:
            yield
        finally:
            Store.objects.update(country_code=country)

    def advance(self):
        order = self._order(status__in=["pending", "shipped", "delivered"], paid=0)
        step = {"pending": progress.ship_order, "shipped": progress.deliver_order}
        step.get(order.status, mark_paid)(order.pk, **STAFF)

    def refund(self):
        undo.refund_order(self._order(paid__gt=0).pk, CreditRequest("x", {"0": 1}), **STAFF)

    def void(self):
        order = self._order(paid__gt=0)
        void_payment(order.pk, order.payments.first().id, **STAFF)

    def close(self):
        order = self._order(status__in=["pending", "shipped"])
        (undo.cancel_order if order.status == "pending" else undo.refuse_at_door)(order.pk, **STAFF)

    def register(self):
        email = f"b{self.random.randint(3, 5)}@example.com"
        claim_guest_orders(Customer.objects.get_or_create(email=email)[0])

    def erase(self):
        erase(guest_of(self._order(customer_id=None, phone__gt="", paid__gt=0)))

    def check(self):
        """Compare each figure with plain queries of the orders."""
        now = today()
        first = now.first - self.random.choice([0, 3, 29, 45, 90]) * DAY
        period = Period(first, max(first, now.last - self.random.choice([0, 0, 7]) * DAY), now.zone)
        step = self.random.choice(["day", "month"])
        net = Counter()
        for at, total in (
            *Order.objects.filter(period.holds("invoiced_at")).values_list("invoiced_at", "total"),
            *Credit.objects.filter(period.holds("created_at"), after_invoice=True).values_list(
                "created_at", -F("total")
            ),
        ):
            day = at.astimezone(period.zone).date()
            net[day if step == "day" else day.replace(day=1)] += total
        start, end = period.ids()
        placed = Order.objects.filter(pk__gte=start, pk__lt=end).exclude(status__in=CLOSED)
        units, values = Counter(), Counter()
        for part in (part for order in placed for part in parts_left(order) if part.line):
            units[part.line.name] += part.units
            values[part.line.name] += part.value
        sold = sorted((-n, -values[name], name) for name, n in units.items() if n)
        payments = Payment.objects.filter(period.holds("created_at"))

        with sums.reading_sums(period.zone):
            assert Counter({k: v.net for k, v in sales_in(period, step).by_step.items()}) == net
            assert sum(e.received for e in takings_in(period)) == sum(e.amount for e in payments)
            assert placed_in(period) == (len(placed), sum(order.total for order in placed))
            assert [(-e.units, -e.total, e.name) for e in best_sellers(period, 2)] == sold[:2]
            for name, (condition, amount) in QUEUES.items():
                queue, orders = queue_of(name, period.zone), Order.objects.filter(condition)
                right = orders.aggregate(n=Count("*"), due=Sum(amount, default=0))
                assert (queue.orders, queue.amount) == (right["n"], right["due"])
            by = self.random.choice([Grouping.SOURCE, Grouping.CAMPAIGN, Grouping.CITY])
            only = self.random.choice(["", "instagram"])
            summed, live = (
                total_of(row.figures for row in profit_in(period, each, source=only))
                for each in (by, Grouping.PRODUCT)
            )
            assert summed[3:] == live[3:]  # products count units instead of orders
        self._check_customers()

    def _check_customers(self):
        segment, store = self.random.choice(SEGMENTS), current_store()
        found = members_of(segment, store)
        with transaction.atomic():
            Coverage.objects.all().delete()
            assert found == members_of(segment, store)
            transaction.set_rollback(True)


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3, 4))])
def test_figures_are_right_at_every_moment_of_random_trade(goods, monkeypatch, seed):
    monkeypatch.setattr(segments, "BATCH", 2)
    monkeypatch.setattr(segments, "FEW", 2 if seed % 2 else 100)
    trade, states = Trade(seed, monkeypatch), Counter()

    for _ in range(50 if seed == 1 else 150):
        for _ in range(3):
            trade.take_a_step()
        trade.run_job()
        coverage = Coverage.objects.first()
        is_complete = bool(coverage) and coverage.since == FIRST_ID
        states[is_complete, Order.objects.filter(UNSUMMED).exists()] += 1
        trade.check()

    assert len(trade.done) >= 7
    assert {(True, True), (True, False), (False, True)} <= set(states)
    update_sums()
    assert sum_problems() == []


def test_summed_figures_read_no_order_and_changed_ones_read_only_that_order(goods, monkeypatch):
    orders, read = [delivered(("A", n), digit=n) for n in (1, 2, 3)], []
    facts_of = sums.facts_of
    monkeypatch.setattr(sums, "facts_of", lambda e, z: read.append(e.order.id) or facts_of(e, z))
    sum_orders.call()

    assert (placed_in(today()).orders, read) == (3, [])
    mark_paid(orders[1].pk, **STAFF)
    assert [each.received for each in takings_in(today())] == [orders[1].total]
    assert read == [orders[1].pk]


def test_changed_orders_are_found_by_their_own_index(goods):
    changed = Order.objects.filter(UNSUMMED, pk__gte=FIRST_ID).values("pk")
    with transaction.atomic():
        summing.insist_on_indexes()
        plan = changed.explain()

    is_split = "Append" in plan or "Citus" in plan  # their indexes have other names
    assert "order_unsummed" in plan or (is_split and "Filter" not in plan)


def test_an_idle_job_writes_nothing(goods):
    delivered(("A", 1))
    update_sums()

    sent = set()

    def note(execute, sql, *rest):
        sent.add(sql.split()[0])
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        sum_orders.call()

    assert sent == {"SELECT"}


def test_a_deleted_best_seller_keeps_the_name_that_it_sold_under(goods):
    delivered(("A", 1), ("B", 2))
    update_sums()
    Product.objects.get(name="B").variants.all().delete()

    assert [(each.name, each.units) for each in best_sellers(today(), 5)] == [("B", 2), ("A", 1)]


def test_a_queue_finds_any_page_among_its_days(goods, monkeypatch):
    now = timezone.now()
    for digit, days_ago in enumerate([9, 9, 9, 4, 2, 2, 0]):
        at = now - timedelta(days=days_ago, milliseconds=50 - digit)
        monkeypatch.setattr(timezone, "now", lambda at=at: at)
        delivered(("A", 1), digit=digit)
    queue, orders = queue_of("with_couriers", today().zone), Order.objects.order_by("-pk")

    for start in range(8):
        days, skipped = queue.locate(start, start + 2)
        assert list(orders.filter(days)[skipped : skipped + 2]) == list(orders[start : start + 2])
    assert orders.filter(queue.locate(0, 2)[0]).count() == 3


def test_erasing_a_buyer_clears_the_sums_at_once(goods):
    order = mark_paid(delivered(("A", 1)).pk, **STAFF)
    update_sums()

    erase(guest_of(order))

    stored = json.dumps(
        [[*each.objects.values_list()] for each in (SummedOrder, SumRow)], default=str
    )
    assert not GuestSums.objects.exists()
    assert [
        each for each in (order.phone, order.email, json.dumps(order.city)[1:-1]) if each in stored
    ] == []
    assert sales_in(today(), "day").whole.total == order.total


def test_a_month_that_leaves_for_its_archive_leaves_the_figures(goods):
    gone, kept = build.order(("A", 1)), build.order(("B", 1))
    update_sums()

    Order.objects.filter(pk=gone.pk).delete()
    ArchivedMonth.objects.create(month="2020-01", first_id=FIRST_ID, end_id=kept.pk, orders=1)

    assert placed_in(today()) == (1, kept.total)
    update_sums()
    assert (placed_in(today()), SummedOrder.objects.count()) == ((1, kept.total), 1)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (
            lambda: SumRow.objects.filter(kind="sales", step="day").update(
                amount1=F("amount1") + 1
            ),
            "The sum “sales” of {day} does not match the orders.",
        ),
        (
            lambda: SumRow.objects.filter(kind="profit_by_city", step="day").update(key='["x"]'),
            "The sum “profit by city” of {day} does not match the orders.",
        ),
        (
            lambda: SumRow.objects.filter(kind="sellers").delete(),
            "The sum “sellers” of the last days does not match the orders.",
        ),
        (
            lambda: Order.objects.update(campaign="changed by hand"),
            "Order 1001: the reports' sums hold other figures than it has.",
        ),
        (
            lambda: GuestSums.objects.update(spent=1),
            "The sums of the buyer of order 1001 do not match the orders.",
        ),
        (
            lambda: GuestSums.objects.create(key="+1", orders=1, spent=0, last_number=1, last_at=0),
            "The customers' sums hold buyers who have no order: 1.",
        ),
        (
            lambda: SummedOrder.objects.create(
                order_id=LAST_ID, facts="[]", number=1, placed_at=0, spent=0
            ),
            "The reports' sums hold orders that are not there: 1.",
        ),
    ],
)
def test_the_audit_names_a_wrong_sum_and_a_rebuild_mends_it(goods, damage, said):
    delivered(("A", 1))
    update_sums()
    assert sum_problems() == []

    damage()

    mend = "Run `dallah db sums` to build the sums again."
    assert sum_problems() == [f"{said.format(day=today().first)} {mend}"]
    assert (rebuild_sums(), sum_problems()) == (1, [])


def test_a_report_is_of_one_moment_although_the_job_commits_during_it(goods):
    update_sums()
    order = delivered(("A", 1))

    with limited(REQUEST), sums.reading_sums(today().zone):
        assert together(1, lambda _: update_sums()) == [None]
        assert placed_in(today()) == (1, order.total)

    assert SummedOrder.objects.count() == 1


def test_jobs_and_writers_at_once_lose_nothing(goods):
    orders = [delivered(("A", 1), digit=n) for n in range(6)]
    update_sums()

    def act(number):
        for order in orders[number::2] if number < 2 else range(4):
            mark_paid(order.pk, **STAFF) if number < 2 else update_sums()

    assert together(4, act) == [None] * 4
    assert [each.received for each in takings_in(today())] == [sum(e.total for e in orders)]
    update_sums()
    assert (Order.objects.filter(UNSUMMED).count(), sum_problems()) == (0, [])


@pytest.mark.parametrize("is_built", [False, True])
def test_the_job_passes_over_a_locked_order_without_losing_it(goods, is_built):
    if is_built:
        update_sums()
    orders = [delivered(("A", 1), digit=n) for n in range(3)]

    if connection.vendor == "postgresql":  # on SQLite the job waits for the one writer
        with transaction.atomic():
            lock_order(orders[1].pk)
            assert together(1, lambda _: update_sums()) == [None]
        assert SummedOrder.objects.count() == (2 if is_built else 1)

    assert placed_in(today()).orders == 3
    update_sums()
    assert (SummedOrder.objects.count(), sum_problems()) == (3, [])
