import pytest

from dallah.shop.fulfilment.progress import confirm_order
from dallah.shop.integrity import find_problems
from dallah.shop.orders.models import Order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.web.backoffice.orders import flood
from tests.support import build
from tests.support.activity_log import logged
from tests.support.html import Page
from tests.web.backoffice.browsing import form_at, press


def place(count, client="203.0.113.9"):
    first = Order.objects.count()
    buyers = (build.buyer(phone=f"0550000{first + n:03}") for n in range(count))
    return [build.order(("A", 2), buyer=buyer, client=client) for buyer in buyers]


def not_cancelled():
    return list(Order.objects.exclude(status="cancelled").order_by("number"))


def flood_links(client):
    links = (each.get("href", "") for each in Page(client.get("/admin/orders/")).all("a"))
    return [link for link in links if "/flood/" in link]


@pytest.fixture
def staff(signed_in, monkeypatch):
    monkeypatch.setattr(flood, "MOST_IN_A_REQUEST", 10)
    build.product(sku="A", stock=100)
    return signed_in("fulfilment")


def test_one_action_cancels_a_flood_and_mails_nobody(staff, sent_mail):
    others = place(4, client="198.51.100.1")
    place(12)
    build.run_jobs()
    mailed = len(sent_mail())

    (link,) = flood_links(staff)
    form_at(staff, link, "order").submit()
    build.run_jobs()

    assert (not_cancelled(), build.stock_of("A"), len(sent_mail())) == (others, 92, mailed)
    assert sum("Cancelled." in entry.action for entry in logged(subject_model="order")) == 12
    assert (flood_links(staff), list(find_problems())) == ([], [])


def test_unticked_paid_confirmed_and_later_orders_are_kept(staff):
    unticked, paid, confirmed, *_ = place(6)
    form, colleagues = (form_at(staff, flood_links(staff)[0], "order") for _each in range(2))
    form.values["order"].remove(str(unticked.pk))
    mark_paid(paid.pk, actor="a", amount=100)
    confirm_order(confirmed.pk, actor="a")
    later = place(1)
    colleagues.values["order"] = form.values["order"]

    form.submit()
    again = staff.get(colleagues.submit().headers["Location"])

    assert not_cancelled() == [unticked, paid, confirmed, *later]
    assert "Nothing was cancelled" in again.text


def test_a_flood_too_long_for_the_page_and_the_request_is_still_one_action(staff, monkeypatch):
    monkeypatch.setattr(flood, "MOST_SHOWN", 3)
    monkeypatch.setattr(flood, "MOST_IN_A_REQUEST", 2)
    *_, paid = place(8)

    form_at(staff, flood_links(staff)[0], "order").submit()
    assert len(not_cancelled()) == 8
    mark_paid(paid.pk, actor="a", amount=100)  # before the job comes to it
    build.run_jobs()

    assert not_cancelled() == [paid]


def test_ticked_orders_lead_to_the_floods_of_all_their_networks(staff):
    first, second, third = (place(2, client=f"2001:db8:{n}::/64") for n in (1, 2, 3))
    place(1, client="2001:db8:1:ff::/64")

    asked = press(staff, "/admin/orders/bulk/", action="flood", order=[first[0].pk, second[0].pk])
    form_at(staff, asked.headers["Location"], "order").submit()

    assert not_cancelled() == third


@pytest.mark.parametrize("query", ["", "?like=x", "?like=1001", f"?like={'9' * 30}"])
def test_an_order_with_no_known_network_has_no_flood(staff, query):
    place(2)
    Order.objects.update(network_hash=None)

    page = staff.get(f"/admin/orders/flood/{query}", follow_redirects=True)

    assert "No unconfirmed orders are known" in page.text


def test_a_floods_waiting_mail_is_dropped_and_other_orders_mail_is_sent(
    staff, sent_mail, monkeypatch
):
    monkeypatch.setattr(flood, "MOST_IN_A_REQUEST", 2)
    build.staff()
    kept, *_ = place(6)
    form = form_at(staff, flood_links(staff)[0], "order")
    confirm_order(kept.pk, actor="a")

    form.submit()
    build.run_jobs()

    assert not_cancelled() == [kept]
    assert [str(kept.number) in each["Subject"] for each in sent_mail()] == [True] * 3


def test_the_page_shows_each_orders_phone_city_and_items_and_counts_them(staff, monkeypatch):
    monkeypatch.setattr(flood, "MOST_SHOWN", 3)
    place(5)

    text = staff.get(flood_links(staff)[0]).text

    assert ("0004</bdi>" in text, text.count("<bdi>Riyadh</bdi>")) == (True, 3)
    assert text.count("2 × <bdi>") == 3
    assert "data-ticked-count>5<" in text
