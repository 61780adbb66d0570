import csv
import io
import re
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.db import connection, transaction
from django.utils import timezone

from dallah.shop.accounts.models import LogEntry
from dallah.shop.customers import segments
from dallah.shop.customers.models import Consent, Contact, ContactTag, Customer
from dallah.shop.fulfilment.progress import deliver_order
from dallah.shop.orders.models import Order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.reports.models import GuestSums
from dallah.shop.reports.summing import update_sums
from dallah.web.backoffice.log.wording import word_entry
from tests.support import build
from tests.support.accounts import register
from tests.support.html import Page
from tests.support.sheets import run
from tests.web.backoffice.browsing import form_at, press
from tests.web.backoffice.test_growth import NOISE, work_of


@pytest.fixture
def beans(owner, configure):
    configure(rate_limits="off")
    build.product(sku="BN", price=10000, stock=None)
    ShippingRate.objects.update(fee=0)


def bought(name, digit, *, days_ago=0, units=1, email="", **fields):
    buyer = build.buyer(name=name, phone=f"050000000{digit}", email=email)
    with patch.object(timezone, "now", return_value=timezone.now() - timedelta(days=days_ago)):
        order = build.order(("BN", units), buyer=buyer, **fields)
    deliver_order(order.pk, actor="")
    return mark_paid(order.pk, actor="")


def annotate(owner, key, **typed):
    return form_at(owner, f"/admin/customers/{key}/notes/", "tags").submit(typed)


def listed(owner, query=""):
    return re.findall(r'row-link"[^>]*><bdi>(.*?)<', owner.get(f"/admin/customers/?{query}").text)


def exported(owner, query=""):
    content = owner.get(f"/admin/customers/export/?{query}").content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.fixture
def people(owner, beans):
    amal = Customer.objects.create(name="Amal", email="amal@example.com")
    Customer.objects.create(name="Never", email="never@example.com")
    bought("Amal", 1, days_ago=90, units=5, customer_id=amal.pk)
    badr = bought("Badr", 2, days_ago=61, units=3, email="Badr@example.com")
    bought("Dana", 3, days_ago=200)
    bought("Dana", 3, days_ago=59)
    bought("Faris", 4)
    run("name,email,phone,tags\nOld,old@example.com,,Vip\nOld Faris,,0500000004,")
    run(
        "order,date,total,email,phone\n7,2020-01-01,900,old@example.com,\n8,2020-01-01,5,,0500000004"
    )
    annotate(owner, amal.pk, tags="VIP، جملة")
    annotate(owner, badr.pk, tags="vip, vip,", note="=1+1\r\nيفضّل المساء")
    for address, channel, is_granted in (
        ("badr@example.com", "email", True),
        ("+966500000002", "sms", False),
        ("+966500000001", "sms", True),
    ):
        Consent.objects.create(address=address, channel=channel, is_granted=is_granted)


def test_the_filters_find_accounts_guests_and_imported_customers(owner, people, monkeypatch):
    expected = {
        "": ["Never", "Amal", "Old Faris", "Dana", "Badr", "Old"],
        "idle_days=٦٠": ["Never", "Amal", "Badr", "Old"],  # Faris has just ordered as a guest
        "idle_days=60&least_orders=1": ["Amal", "Badr", "Old"],
        "least_orders=2": ["Dana", "Old Faris"],
        "least_spent=300": ["Amal", "Badr", "Old"],
        "sort=spent": ["Old", "Amal", "Badr", "Dana", "Old Faris", "Never"],
        "sort=orders": ["Dana", "Old Faris", "Amal", "Badr", "Old", "Never"],
        "tag=VIP": ["Amal", "Badr", "Old"],
        "tag=جمله": ["Amal"],
        "tag=vip&q=badr": ["Badr"],
        "channel=email": ["Badr"],
        "channel=sms": ["Amal"],
        "idle_days=soon": [],
    }

    assert {query: listed(owner, query) for query in expected} == expected
    update_sums()
    for few in (segments.FEW, 0):  # by a filter's own index, and in the list's order
        monkeypatch.setattr(segments, "FEW", few)
        assert {query: listed(owner, query) for query in expected} == expected
    assert "Write a whole number" in Page(owner.get("/admin/customers/?idle_days=soon")).text


def test_a_long_list_is_counted_only_so_far_and_says_so(owner, beans):
    Customer.objects.bulk_create(Customer(email=f"{n}@example.com") for n in range(1030))

    first, last = (Page(owner.get(f"/admin/customers/?sort=spent&page={n}")).text for n in (1, 42))

    assert "Customers who match: at least 1025." in first
    assert "Customers who match: 1030" in last


def test_the_file_has_totals_and_consent_as_text_and_is_logged(owner, people, monkeypatch):
    monkeypatch.setattr(segments, "BATCH", 2)

    everyone, [badr] = exported(owner), exported(owner, "channel=email")

    assert [row["Name"] for row in everyone] == listed(owner)
    assert [row["Total spent"] for row in everyone[:4]] == ["0.00", "500.00", "105.00", "200.00"]
    assert [badr[f"Consents to marketing: {each}"] for each in ("Email", "SMS")] == ["Yes", "No"]
    assert (badr["Phone"], badr["Tags"]) == ("\u200e+966500000002", "vip")
    assert badr["Notes"] == "\u200e=1+1\nيفضّل المساء"
    entry = LogEntry.objects.latest("pk")
    assert word_entry(entry).action == "Downloaded a list of customers: 1."
    assert owner.get("/admin/customers/export/?least_spent=much").status_code == 302


def test_a_guests_notes_are_exported_and_erased(owner, beans):
    order = bought("Badr", 2, email="badr@example.com")
    annotate(owner, order.pk, tags="wholesale", note="Ring twice")
    page = f"/admin/customers/{bought('Badr', 2, email='other@example.com').pk}/"

    shown, [contact] = Page(owner.get(page)).text, press(owner, f"{page}export/").json()["contacts"]
    opened = form_at(owner, f"{page}notes/", "tags")
    press(owner, f"{page}erase/")

    assert ("Ring twice" in shown, "From the old shop" in shown) == (True, False)
    assert (contact["note"], contact["tags"]) == ("Ring twice", ["wholesale"])
    assert opened.submit({"note": "Too late"}).status_code == 404
    assert (Contact.objects.count(), ContactTag.objects.count()) == (0, 0)
    assert "Ring" not in str(list(LogEntry.objects.values()))


def test_a_guest_who_opens_an_account_keeps_the_notes(owner, visitor, beans):
    order = bought("Badr", 2, email="badr@example.com")
    annotate(owner, order.pk, tags="wholesale", note="Ring twice")

    register(visitor, "badr@example.com", "Badr")

    assert Order.objects.get().customer_id
    assert [(r["Type"], r["Tags"], r["Notes"]) for r in exported(owner)] == [
        ("With an account", "wholesale", "Ring twice")
    ]


def test_too_long_a_tag_is_refused_and_nothing_is_saved(owner, beans):
    reply = annotate(owner, bought("Badr", 2).pk, tags="a" * 256, note="Ring twice")

    assert (reply.status_code, "Ring twice" in reply.text) == (422, True)
    assert not Contact.objects.exists()


def test_imported_customers_are_measured_by_their_email_and_their_phone(owner, beans):
    run(
        "name,email,phone\nBoth,both@example.com,0500000001\nMail,mail@example.com,\nNone,,0500000003"
    )
    past = ["1,100,both@example.com,", "2,100,,0500000001", "3,150,mail@example.com,0500000001"]
    run("\n".join(["date,order,total,email,phone", *(f"2020-01-01,{each}" for each in past)]))
    Consent.objects.create(address="mail@example.com", channel="email", is_granted=True)

    assert listed(owner, "sort=spent") == ["Both", "Mail", "None"]
    assert listed(owner, "least_orders=2") == listed(owner, "least_spent=151") == ["Both"]
    assert listed(owner, "channel=email&least_orders=1") == ["Mail"]


def test_a_common_tag_that_no_guest_has_is_not_sought_in_every_guest(owner, people, monkeypatch):
    update_sums()
    monkeypatch.setattr(segments, "FEW", 2)
    figures = {"orders": 1, "spent": 1, "last_at": 1}
    monkeypatch.setattr(segments, "SAMPLE", 20)

    def work_with(numbers):
        GuestSums.objects.bulk_create(
            GuestSums(key=f"+1{n}", last_number=10_000 + n, **figures) for n in numbers
        )
        assert listed(owner, "tag=vip") == ["Amal", "Badr", "Old"]
        with transaction.atomic():
            if connection.vendor == "postgresql":
                connection.cursor().execute("ANALYZE; SET LOCAL enable_seqscan = off")
            return work_of(owner, "/admin/customers/?tag=vip")

    small, large = work_with(range(30)), work_with(range(30, 1500))

    assert 0 < large <= small + NOISE[connection.vendor] // 3


@pytest.mark.parametrize("has_account", [False, True])
def test_an_imported_customer_who_comes_back_is_one_person(owner, beans, has_account):
    run("name,email,phone,tags\nNoura,noura@example.com,0500000007,vip\nRich,,0500000008,")
    past = ["1,454,noura@example.com,", "2,500,,0500000008"]
    run("\n".join(["date,order,total,email,phone", *(f"2020-01-01,{each}" for each in past)]))
    Consent.objects.create(address="noura@example.com", channel="email", is_granted=True)
    bought("New", 1, units=2)
    update_sums()
    fields = {}
    if has_account:
        fields["customer_id"] = Customer.objects.create(name="Noura", phone="+966500000007").pk
    bought("Typed", 7, email="typed@example.com", **fields)
    everyone = ("sort=spent", "least_orders=1", "")
    only_her = ("q=0500000007", "q=noura", "q=noura&sort=spent", "q=noura&tag=vip", "tag=vip")
    only_her += ("least_orders=2", "least_spent=554", "channel=email", "channel=email&sort=orders")

    for _ in ("before the job", "after it"):
        assert listed(owner, "sort=spent") == ["Noura", "Rich", "New"]
        for query in everyone:
            assert sorted(listed(owner, query)) == ["New", "Noura", "Rich"], query
        for query in only_her:
            assert listed(owner, query) == ["Noura"], query
        assert listed(owner, "least_spent=555") == []
        update_sums()

    text = Page(owner.get("/admin/customers/?sort=spent")).text
    assert "Customers who match: 3" in text
    assert "Of that, in the old shop: SAR 454.00 SAR 554.00 Orders: 2" in text
    columns = ("Name", "Email", "Total spent")
    assert [[row[name] for name in columns] for row in exported(owner, "sort=spent")] == [
        ["Noura", "noura@example.com", "554.00"],
        ["Rich", "", "500.00"],
        ["New", "", "200.00"],
    ]
    assert [len(exported(owner, query)) for query in ("", "q=noura", "q=0500000007")] == [3, 1, 1]


def test_a_returning_guest_is_found_by_what_they_typed_and_mailed_where_they_agreed(owner, beans):
    run("name,email,phone\nNoura,noura@example.com,0500000007")
    run("date,order,total,email\n2020-01-01,1,454,noura@example.com")
    order = bought("Typed", 7, email="typed@example.com")
    Consent.objects.create(address="typed@example.com", channel="email", is_granted=True)

    for _ in ("before the job", "after it"):
        for query in ("q=typed", "q=typed&sort=spent", "channel=email", "channel=email&sort=spent"):
            rows = [(row["Email"], row["Total spent"]) for row in exported(owner, query)]
            assert rows == [("typed@example.com", "554.00")], query
        update_sums()

    assert "SAR 454.00" in Page(owner.get(f"/admin/customers/{order.pk}/")).text
    theirs = press(owner, f"/admin/customers/{order.pk}/export/")
    assert (theirs.json()["past_orders"], "noura" in theirs.text.lower()) == ([], False)


def test_an_accounts_past_orders_are_shown_beside_its_total_and_go_to_no_guest(owner, beans):
    run("name,email,phone\nNoura,noura@example.com,0500000007")
    run("date,order,total,email\n2020-01-01,1,454,noura@example.com")
    account = Customer.objects.create(name="Noura", email="noura@example.com")
    bought("Noura", 7, units=2, customer_id=account.pk)
    bought("Sister", 7)

    text = Page(owner.get("/admin/customers/?sort=spent")).text

    assert listed(owner, "sort=spent") == listed(owner, "q=0500000007") == ["Noura", "Sister"]
    assert "Besides that, in the old shop: SAR 454.00 SAR 200.00" in text
    assert "SAR 100.00 Orders: 1" in text
