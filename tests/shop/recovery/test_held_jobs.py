"""A restored shop that may be a rehearsal does nothing outside for the backup's orders."""

import json

import pytest
from django.conf import settings
from django.utils.module_loading import import_string
from django_tasks import task

from dallah.infra.outbox.hold import held_jobs, hold_if_needed
from dallah.infra.outbox.leases import take
from dallah.infra.outbox.worker import enqueue_due
from dallah.shop.checkout.choices import Choices
from dallah.shop.fulfilment.progress import confirm_order
from dallah.shop.fulfilment.undo import refund_order
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.orders.models import Order
from dallah.shop.payments.refunding import stuck_refund
from dallah.shop.recovery import held_jobs as rules
from dallah.shop.recovery.restoring import go_live
from dallah.shop.reports.summing import update_sums
from dallah.shop.search.meilisearch import jobs as search_jobs
from dallah.shop.search.models import Mirror
from dallah.shop.webhooks.endpoints import save_endpoint
from dallah.shop.webhooks.models import Endpoint
from tests.support import build
from tests.support.accounts import ask_for_link
from tests.support.gateways.paying import after_jobs, at_the_gateway, deliver, later, paid_order
from tests.support.meilisearch import searching_with
from tests.support.remote import Remote
from tests.support.restoring import put_on_hold
from tests.support.stand_in_dns import resolve_to_loopback

ran = []


@task()
def unheard_of(*arguments):
    ran.append(arguments)


def run_everything(**ahead):
    """Every recurring job but the backup, and all that they lead to."""
    recurring = {
        name: each for name, each in settings.SCHEDULED_JOBS.items() if "back_up" not in name
    }
    with later(**ahead):
        enqueue_due(recurring)
        build.run_jobs()


def order_by(email, payment="cod"):
    return build.order(("BN", 1), buyer=build.buyer(email=email), choices=Choices(payment=payment))


def recipients(sent_mail):
    return sorted(mail["To"] for mail in sent_mail())


def test_mail_waits_for_the_backups_orders_and_goes_for_new_ones(shop, sent_mail):
    build.product(sku="BN")
    old = order_by("old@example.com")
    put_on_hold()
    confirm_order(old.id, actor="staff")  # as in a rehearsal
    order_by("new@example.com")

    build.run_jobs()
    assert recipients(sent_mail) == ["new@example.com"]

    assert (go_live(), go_live()) == (True, False)
    build.run_jobs()
    assert set(recipients(sent_mail)) == {"new@example.com", "old@example.com"}
    assert not held_jobs().exists()


def test_a_link_is_mailed_only_if_this_shop_was_asked_for_it(visitor, sent_mail):
    ask_for_link(visitor, "old@example.com")
    put_on_hold()

    ask_for_link(visitor, "new@example.com")
    build.run_jobs()

    assert held_jobs().count() == 1
    assert recipients(sent_mail) == ["new@example.com"]


def test_webhooks_go_only_for_new_orders(shop, monkeypatch):
    resolve_to_loopback(monkeypatch, "erp.test")
    with Remote() as erp:
        erp.replies["/"] = (204, {}, b"")
        events = ["order.placed", "order.confirmed", "product.updated"]
        save_endpoint(Endpoint(url=f"http://erp.test:{erp.port}/", events=events))
        product = build.product(sku="BN")
        old = order_by("old@example.com")
        put_on_hold()
        confirm_order(old.id, actor="staff")
        build.edit_product(product, name="اسم للتجربة")
        new = order_by("new@example.com")

        build.run_jobs()
        assert [json.loads(each[3])["data"]["id"] for each in erp.requests] == [str(new.id)]

        go_live()
        build.run_jobs()
        assert len(erp.requests) == 5


def test_a_refund_waits_and_is_then_sent_once(moyasar):
    order = paid_order(moyasar)
    refund_order(order.id, CreditRequest("تالف", amount=4000), actor="staff")
    put_on_hold()
    moyasar.calls.clear()

    run_everything(days=1)
    assert (moyasar.calls, stuck_refund(after_jobs(order))) == ([], None)

    go_live()
    build.run_jobs()
    assert moyasar.page.charges[0].refunded == 4000


def test_no_recurring_job_touches_an_order_of_the_backup_or_its_gateway(moyasar, sent_mail):
    old = [at_the_gateway(moyasar), order_by("old@example.com")]
    old.append(order_by("old@example.com", "moyasar"))
    put_on_hold()
    new = [
        order_by("new@example.com"),
        order_by("new@example.com", "moyasar"),
    ]
    moyasar.calls.clear()
    backups_orders = Order.objects.filter(pk__in=[each.pk for each in old]).order_by("pk")
    update_sums()  # which goes on during a hold, and marks each order
    before = list(backups_orders.values())

    for hours in (2, 25, 24 * 8, 24 * 9):
        run_everything(hours=hours)

    assert (list(backups_orders.values()), moyasar.calls) == (before, [])
    assert set(recipients(sent_mail)) == {"new@example.com"}
    assert [after_jobs(each).status for each in new] == ["cancelled"] * 2
    go_live()
    run_everything(days=10)
    assert [after_jobs(each).status for each in old] == ["cancelled"] * 3


def test_a_new_order_can_be_paid_by_card(moyasar, visitor):
    put_on_hold()
    order = at_the_gateway(moyasar)
    moyasar.pay()

    deliver(visitor, moyasar)

    assert after_jobs(order).paid == order.total


def test_a_kind_of_job_that_the_rule_does_not_know_waits_and_rounds_do_not_pile_up(shop):
    ran.clear()
    put_on_hold()
    for arguments in ((), (), (7,), ("0" * 32,), ("f" * 32,)):
        unheard_of.enqueue(*arguments)

    build.run_jobs()
    assert (ran, held_jobs().count()) == ([], 4)

    go_live()
    build.run_jobs()
    assert len(ran) == 4


def test_a_job_is_not_held_once_the_hold_has_ended_under_it(shop, monkeypatch):
    put_on_hold()
    unheard_of.enqueue()
    (job,) = take("default", 1)
    monkeypatch.setattr(rules, "runs_on_hold", lambda *_: not go_live())

    assert not hold_if_needed(job)


def test_the_cdn_is_purged_only_once_the_shop_is_live(shop, configure):
    with Remote() as cdn:
        zone = "0" * 32
        cdn.replies[f"/client/v4/zones/{zone}/purge_cache"] = (200, {}, b'{"success": true}')
        configure(cdn_purge_url=f"cloudflare://token@{zone}", cloudflare_url=cdn.url)
        put_on_hold()
        build.product()

        run_everything(hours=3)  # by when the log of purges has been pruned
        assert cdn.requests == []

        go_live()
        build.run_jobs()
        assert len(cdn.requests) == 1


@pytest.mark.live
def test_the_real_shops_search_index_is_left_alone(shop, configure, meilisearch):
    with searching_with(meilisearch, configure):
        build.product(sku="A")
        search_jobs.feed_meilisearch.call()
        fed = Mirror.objects.values_list("index", "revision").get()
        put_on_hold()

        build.product("شاي", sku="B")
        build.run_jobs()
        assert Mirror.objects.values_list("index", "revision").get() == fed

        go_live()
        build.run_jobs()
        assert Mirror.objects.values_list("index", "revision").get() != fed


def test_every_job_that_the_rule_names_exists():
    named = {
        *rules.LOCAL,
        *rules.SWEEPS,
        *rules.ON_REQUEST,
        rules.DELIVER_WEBHOOK,
        rules.SETTLE_NOTICE,
    }

    assert {import_string(name).module_path for name in named} == named
