"""Long courier sheets and actions on many orders, which a job carries out."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dallah.shop.accounts.models import LogEntry, User
from dallah.shop.cash import settlement
from dallah.shop.cash.matching import match_orders
from dallah.shop.cash.sheet_parsing import SheetRow
from dallah.shop.customers.erasure import erase
from dallah.shop.customers.people import guest_of
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.integrity import find_problems
from dallah.shop.order_batches import jobs
from dallah.shop.order_batches.batches import start_batch, stop_batch
from dallah.shop.order_batches.models import Action, ItemResult, OrderBatch
from dallah.shop.orders.models import Order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.payments.models import Payment
from dallah.web.backoffice import listing
from dallah.web.backoffice.cash import courier
from dallah.web.backoffice.orders import bulk, parcels
from tests.support import build
from tests.support.carriers.shipping import cash_order
from tests.support.html import Page
from tests.support.together import together
from tests.web.backoffice.browsing import Form, button_data, press
from tests.web.backoffice.test_carriers import tick
from tests.web.backoffice.test_cash import upload

SHEET = (
    b"Order,Tracking,Outcome,Collected\n1001,A,delivered,145\n77,,,\n1002,B,refused,\n1003,C,,100"
)
SETTLED = [("delivered", 14500), ("refused", 0), ("delivered", 10000)]


@pytest.fixture(autouse=True)
def _two_is_many(monkeypatch):
    monkeypatch.setattr(courier, "PAGE_SIZE", 1)
    monkeypatch.setattr(courier, "MOST_RECORDED_IN_A_REQUEST", 1)
    monkeypatch.setattr(bulk, "MOST_IN_A_REQUEST", 1)
    monkeypatch.setattr(parcels, "MOST_IN_A_REQUEST", 1)


@pytest.fixture
def orders(owner):
    build.product(sku="BN", price=12000, stock=10)
    return [build.order(("BN", 1), buyer=build.buyer(phone=f"055000000{n}")) for n in range(3)]


def state():
    return list(Order.objects.order_by("number").values_list("status", "paid"))


def after_job(client, response):
    build.run_jobs("run_order_batch")
    return client.get(response.headers["Location"])


def confirmed_sheet(client):
    form = Form(client, after_job(client, upload(client, SHEET)), "rows")
    client.post("/admin/courier/confirm/", data=form.values)
    return OrderBatch.objects.latest("pk")


def test_a_long_sheet_is_checked_and_recorded_by_jobs_and_a_double_tap_makes_one(owner, orders):
    preview = after_job(owner, upload(owner, SHEET))
    assert "Row 3 There is no order 77." in Page(preview).text
    assert state() == [("pending", 0)] * 3

    values = Form(owner, preview, "rows").values
    first, again = (owner.post("/admin/courier/confirm/", data=values) for _tap in range(2))
    path = first.headers["Location"]
    assert (again.headers["Location"], state()) == (path, [("pending", 0)] * 3)
    assert "Done so far: 0 of 4" in owner.get(path).text
    text = Page(after_job(owner, first)).text

    assert (state(), list(find_problems())) == (SETTLED, [])
    for shown in ("SAR 245.00", "Shipped B Refused at the door", "Short, and still due: SAR 45.00"):
        assert shown in text
    assert owner.get(f"{path}progress/").json() | {"text": ""} == {
        "busy": False,
        "done": 4,
        "total": 4,
        "text": "",
    }
    assert path in owner.get("/admin/orders/batches/").text


def test_a_question_is_on_every_page_and_its_answer_reaches_the_job(owner, orders, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 1)
    sheet = b"Order,Collected\n1001,145\n1002,145\n1003,50"
    for answers in ({}, {"further": "4"}):
        path = upload(owner, sheet).headers["Location"]
        build.run_jobs("run_order_batch")
        last = owner.get(path, params={"page": 2})
        assert ('name="further" value="4"' in last.text) == bool(answers)
        values = Form(owner, last, "rows").values | answers
        after_job(owner, owner.post("/admin/courier/confirm/", data=values))

    assert [paid for _status, paid in state()] == [14500, 14500, 10000]


def test_nobody_confirms_another_persons_preview(owner, signed_in, orders):
    page = after_job(signed_in("manager"), upload(owner, SHEET))

    assert page.headers["Location"] == "/admin/courier/"


@pytest.mark.parametrize("step", ["refuse_at_door", "mark_paid"])
def test_a_worker_that_dies_inside_a_row_is_followed_by_one_that_finishes(
    owner, orders, monkeypatch, step
):
    batch, real = confirmed_sheet(owner), getattr(settlement, step)

    def die(*arguments, **options):
        real(*arguments, **options)
        raise SystemExit

    monkeypatch.setattr(settlement, step, die)
    with pytest.raises(SystemExit):
        jobs.run_order_batch.call(batch.pk)
    monkeypatch.setattr(settlement, step, real)
    assert batch.results.count() == (2 if step == "refuse_at_door" else 0)
    jobs.run_order_batch.call(batch.pk)

    cash = [each.plan["cash"] for each in batch.results.order_by("position")]
    assert (state(), cash, list(find_problems())) == (SETTLED, [14500, 0, 0, 10000], [])


@pytest.mark.parametrize("people", [1, 2])
def test_two_workers_at_once_record_each_payment_once(owner, orders, people):
    ids = [confirmed_sheet(owner).pk]
    if people == 2:  # each has confirmed the same file
        rows = OrderBatch.objects.get(pk=ids[0]).items
        ids.append(start_batch(Action.RECORD_SHEET, rows, User.objects.get(), answers=[]).pk)

    assert together(2, lambda n: jobs.run_order_batch.call(ids[n % people])) == [None, None]

    results = ItemResult.objects.filter(batch_id__in=ids)
    assert (state(), Payment.objects.count(), results.count()) == (SETTLED, 2, 4 * people)
    assert sum(each.plan["cash"] for each in results) == 24500


def test_a_worker_that_was_overtaken_rolls_its_order_back_and_stops(owner, orders):
    items = [(str(order.pk), {}) for order in orders]
    batch = start_batch(Action.CONFIRM, items, User.objects.get())
    slow = jobs._Run(batch)
    ItemResult.objects.create(batch=batch, position=0)

    with pytest.raises(jobs._Interrupted):
        slow.finish()

    assert [status for status, _paid in state()] == ["pending"] * 3


def test_stopping_keeps_what_was_done_and_says_what_was_not(owner, orders, monkeypatch):
    batch = confirmed_sheet(owner)
    monkeypatch.setattr(settlement, "leave_gap", lambda held: stop_batch(batch))

    build.run_jobs("run_order_batch")

    assert state() == [("delivered", 14500), ("pending", 0), ("pending", 0)]
    assert "Rows not recorded: 3." in owner.get(f"/admin/orders/batches/{batch.pk}/").text


def test_many_ticked_orders_are_shipped_by_a_job_which_names_those_left_out(owner, orders):
    cancel_order(orders[1].pk, actor="a")
    data = {"action": "ship", "sure": "1", "carrier": "SMSA", "order": [o.pk for o in orders]}

    started = owner.post("/admin/orders/bulk/?tab=pending", data=button_data(owner) | data)
    assert not Order.objects.filter(status="shipped")
    page = after_job(owner, started)

    assert [status for status, _paid in state()] == ["shipped", "cancelled", "shipped"]
    assert Order.objects.filter(carrier="SMSA").count() == 2
    for shown in ("Orders done: 2.", "cannot become “Shipped”", '"/admin/orders/?tab=pending"'):
        assert shown in page.text
    assert LogEntry.objects.filter(subject_model="order", actor="owner@example.com").count() == 2


def test_the_job_keeps_to_the_role_of_whoever_asked(signed_in, orders):
    client = signed_in("fulfilment")
    mark_paid(orders[0].pk, actor="a")
    ids = [order.pk for order in orders]

    page = after_job(
        client, press(client, "/admin/orders/bulk/", action="cancel", sure=1, order=ids)
    )

    assert [status for status, _paid in state()] == ["confirmed", "cancelled", "cancelled"]
    assert "Ask a manager" in page.text


def test_many_parcels_are_booked_by_a_job_with_their_own_weights(owner, smsa):
    orders = [cash_order(phone=f"050000000{n}") for n in range(2)]
    form = Form(owner, tick(owner, "book", *orders), "carrier")

    page = after_job(
        owner, form.submit({"carrier": "smsa", "grams_1001": "20", "grams_1002": "30"})
    )

    assert [order.shipments.get().grams for order in orders] == [20, 30]
    assert "/admin/orders/parcels/?n=1001&amp;n=1002" in page.text


def test_erasing_a_customer_deletes_the_sheets_that_name_their_order(owner, orders):
    confirmed_sheet(owner)
    build.run_jobs("run_order_batch")

    erase(guest_of(Order.objects.get(number=1001)))

    assert (OrderBatch.objects.count(), ItemResult.objects.count()) == (0, 0)


def test_old_batches_are_pruned(owner, orders):
    batch = confirmed_sheet(owner)
    OrderBatch.objects.exclude(pk=batch.pk).update(created_at=batch.created_at - jobs.KEEP_FOR)

    jobs.prune_order_batches.call()

    assert (list(OrderBatch.objects.all()), ItemResult.objects.count()) == ([batch], 0)


def test_a_sheets_tracking_numbers_are_found_through_an_index(orders):
    with CaptureQueriesContext(connection) as captured:
        match_orders([SheetRow(2, 1001), SheetRow(3, tracking="B")])
    with connection.cursor() as cursor:
        on_sqlite = connection.vendor == "sqlite"
        cursor.execute("SELECT 1" if on_sqlite else "SET enable_seqscan = off")
        cursor.execute(f"EXPLAIN {'QUERY PLAN' * on_sqlite} {captured[0]['sql']}")
        plan = str(cursor.fetchall())
        cursor.execute("SELECT 1" if on_sqlite else "RESET enable_seqscan")

    assert "order_by_tracking" in plan or "tracking_number_idx" in plan  # a partition's
