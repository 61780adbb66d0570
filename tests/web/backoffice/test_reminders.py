from smtplib import SMTPServerDisconnected
from unittest import mock

import pytest
from django.utils import timezone

from dallah.infra.mail.services import ServiceUnreachable
from dallah.shop.cart.models import Cart
from dallah.shop.catalog.models import StockItem
from dallah.shop.follow_up import jobs, report
from dallah.shop.follow_up.report import Recovered, recovered
from dallah.shop.fulfilment.progress import deliver_order, undo_delivery
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.messaging.models import MessageSettings
from dallah.shop.orders.models import Order
from dallah.shop.reminders.models import Reminder
from dallah.shop.reviews.moderation import switch_reviews
from dallah.shop.store.editing import editing_store
from dallah.web.backoffice.reminders import views
from tests.support import build
from tests.support.html import Page
from tests.support.restoring import put_on_hold
from tests.support.reviewing import at, delivered, sweep
from tests.support.shopping import DETAILS, add, check_out, filled


@pytest.fixture
def product(shop):
    with editing_store() as store:
        store.stock_alerts_enabled = store.checkout_reminders_enabled = True
    return build.product(sku="BN", stock=9)


@pytest.fixture
def mails(sent_mail):
    return lambda: [each for each in sent_mail() if each["List-Unsubscribe"]]


def stock(quantity):
    StockItem.objects.update(quantity=quantity)


def ask(visitor, product, contact="Buyer@example.com", **options):
    data = {"variant": product.variants.get().pk, "contact": contact}
    return visitor.post("/en/stock-alert", data=data, **options)


def abandon(visitor, product, hour=10, days=1, **typed):
    with at(hour, days):
        add(visitor, product.pk, 2)
        form = filled(visitor.get("/en/checkout"), **{"keep": "1", "marketing": "1"} | typed)
        assert visitor.post("/en/checkout", data=form).status_code == 204


def test_a_review_is_asked_for_once_and_only_of_new_kept_orders(visitor, product, mails):
    earlier = build.order(("BN", 1))
    switch_reviews(enabled=True, asks=True)
    kept, returned = (delivered(build.order(("BN", 1))) for _ in range(2))
    delivered(earlier)
    Order.objects.filter(pk=returned.pk).update(status="returned")

    sweep(12)
    sweep(23, days=3)
    assert mails() == []
    sweep(12, days=4)
    undo_delivery(kept.pk, actor="")
    deliver_order(kept.pk, actor="")
    sweep(12, days=5)

    assert len(mails()) == 1
    link = visitor.get(Reminder.objects.get(state="sent").path)
    assert link.headers["Location"] == f"{kept.path}/reviews"


def test_an_alert_waits_for_stock_and_daytime_and_goes_once(visitor, product, mails):
    assert ask(visitor, product).status_code == 409
    stock(0)
    assert 'action="/en/stock-alert"' in visitor.get(product.path).text
    assert ask(visitor, product, "buyer@").status_code == 422
    assert ask(visitor, product, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert [ask(visitor, product).status_code for _ in range(2)] == [303, 303]

    sweep(12)
    stock(3)
    sweep(22)
    with at(10, days=2):
        jobs.send_reminders.call()
        stock(0)  # before the mail's job runs
        build.run_jobs()
    assert mails() == []
    stock(3)
    sweep(11, days=2)
    sweep(12, days=2)

    assert [each["To"] for each in mails()] == ["buyer@example.com"]
    assert product.name in Page(visitor.get(Reminder.objects.get().path)).text


def test_no_alert_after_ordering_or_stopping(visitor, product, mails):
    stock(0)
    for contact in ("buyer@example.com", "other@example.com"):
        ask(visitor, product, contact)
    stock(3)
    build.order(("BN", 1))
    sweep(12)
    stop = f"{Reminder.objects.get(state='sent').path}/stop"
    assert visitor.post(stop, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
    stock(0)
    ask(visitor, product, "other@example.com")
    stock(3)
    sweep(12, days=2)

    assert [each["To"] for each in mails()] == ["other@example.com"]


def test_a_stranger_cannot_flood_an_address_or_pass_the_cap(visitor, product, mails, taqnyat):
    MessageSettings.objects.create(pk=1, reminders_cap=2)
    for n in range(4):
        stock(0)
        ask(visitor, product)
        ask(visitor, product, f"٠٥٠١٢٣٤٥٦{n}")
        assert ask(visitor, product, "+447400123456").status_code == 422
        stock(3)
        sweep(10 + n)

    assert (len(mails()), len(taqnyat.sent)) == (2, 2)


def test_the_link_restores_the_cart_without_the_address(owner, new_visitor, product, channel):
    abandon(new_visitor(), product, hour=21, email="")
    sweep(23)
    assert channel.sent == []
    Cart.objects.update(draft={}, drafted_at=None)  # pruned in the night
    sweep(9, days=2)
    sweep(10, days=2)
    assert len(channel.sent) == 1

    other, reminder = new_visitor(), Reminder.objects.get()
    assert other.get(f"/m/{channel.sent[0].path[-12:]}").headers["Location"] == reminder.path
    assert (other.get(reminder.path).status_code, Cart.objects.count()) == (200, 1)
    Cart.objects.update(draft=DETAILS, drafted_at=reminder.sent_at)
    assert [other.post(reminder.path).status_code for _ in range(2)] == [303, 303]
    assert [cart.count for cart in Cart.objects.all()] == [2, 2]
    assert DETAILS["line1"] not in other.get("/checkout").text

    with at(11, days=2):
        assert check_out(other).status_code == 303
    assert recovered() == {"back_in_stock": Recovered(), "checkout": Recovered(1, 1, 26500)}
    assert "265.00" in Page(owner.get("/admin/reminders/")).text
    cancel_order(Order.objects.get().pk, actor="")
    assert recovered()["checkout"] == Recovered(1, 0, 0)


@pytest.mark.parametrize("then", ["nothing", "unticks", "forgets", "orders", "sells out", "held"])
def test_what_stops_a_checkouts_reminder(visitor, product, mails, then):
    abandon(visitor, product, hour=7)
    sweep(8.5)
    with at(8.6):
        if then == "unticks":
            abandon(visitor, product, hour=8.6, marketing="")
        elif then == "forgets":
            visitor.post("/checkout", data={"forget": "1"})
        elif then == "orders":
            build.order(("BN", 1))
        elif then == "sells out":
            stock(0)
    if then == "held":
        put_on_hold()
    sweep(11)

    assert len(mails()) == (then == "nothing")


def test_no_reminder_without_the_box_or_twice_in_a_week(new_visitor, product, mails):
    abandon(new_visitor(), product, marketing="", email="no@example.com", phone="0551112233")
    for days in (1, 2):
        abandon(new_visitor(), product, days=days)
        sweep(12, days)

    assert [each["To"] for each in mails()] == ["buyer@example.com"]


@pytest.mark.parametrize(
    ("error", "sent"), [(ConnectionError, 1), (SMTPServerDisconnected, 0), (ServiceUnreachable, 0)]
)
def test_mail_is_tried_again_only_if_it_cannot_have_gone(visitor, product, mails, error, sent):
    abandon(visitor, product)
    with at(12):
        jobs.send_reminders.call()
        with mock.patch.object(jobs, "send_mail", side_effect=error), pytest.raises(error):
            jobs.mail_reminder.call(Reminder.objects.get().token)
        build.run_jobs()

    assert len(mails()) == sent


def test_an_order_after_an_alert_counts_once_and_only_if_it_has_the_variant(product):
    build.product(sku="OTHER")
    alert = {"kind": "back_in_stock", "state": "sent", "variant": product.variants.get()}
    for token, address in enumerate(({"email": "buyer@example.com"}, {"phone": "+966501234567"})):
        Reminder.objects.create(**alert, **address, token=token, sent_at=timezone.now())
    build.order(("OTHER", 1))
    before = recovered()["back_in_stock"]

    order = build.order(("BN", 1))

    assert (before, recovered()["back_in_stock"]) == (Recovered(2), Recovered(2, 1, order.total))


def test_a_job_works_out_the_figures_of_many_reminders(owner, product, monkeypatch):
    for token in "abc":
        about = {"kind": "checkout", "state": "sent", "email": "buyer@example.com"}
        Reminder.objects.create(**about, token=token, sent_at=timezone.now())
    build.order(("BN", 1))
    figures = "Sent: 3 · Orders: 1"
    assert figures in owner.get("/admin/reminders/").text
    monkeypatch.setattr(views, "MOST_IN_A_REQUEST", 2)
    monkeypatch.setattr(report, "_BATCH", 2)  # the order still counts once

    waiting = owner.get("/admin/reminders/").text
    asked = owner.get("/admin/reminders/?prepare=1", headers={"Accept": "text/html"})
    build.run_jobs("prepare_export")

    page = asked.headers["Location"]
    assert ("Sent:" in waiting, "?prepare=1" in waiting) == (False, True)
    assert figures in owner.get(f"{page}file/").text
    progress = owner.get(f"{page}progress/").json()
    assert (progress["done"], progress["total"]) == (3, 3)
