from datetime import timedelta

import pytest
from django import forms
from django.http import QueryDict
from django.utils import timezone

from dallah.shop.accounts.jobs import prune_log
from dallah.shop.accounts.models import LogEntry
from dallah.shop.accounts.tokens import create_token
from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.fields import MoneyField
from dallah.web.backoffice.forms.secrets import SecretField
from dallah.web.backoffice.log.form_changes import form_changes
from dallah.web.change_log.watch import Watch
from tests.support import build
from tests.support.html import Page
from tests.web.backoffice.browsing import form_at, press


def in_english(changes):
    return [tuple(words and words[1] for words in change) for change in changes]


def last():
    entry = LogEntry.objects.latest("pk")
    return entry.actor, entry.action[1], entry.subject[1], entry.path, in_english(entry.changes)


def test_a_product_saved_in_one_language_is_read_in_either(owner):
    path = f"/admin/products/{build.product('بن هرري', name_en='Harari').pk}/"
    owner.get("/admin/language/?to=ar")

    form_at(owner, path).submit({"variant-0-price": "99.5", "variant-0-stock": "4"})

    changes = [("Price", "SAR 120.00", "SAR 99.50"), ("Stock", "10", "4")]
    assert last() == ("owner@example.com", "“Harari” has been saved.", "Harari", path, changes)
    assert "السعر: من 120.00 ر.س إلى 99.50 ر.س" in Page(owner.get("/admin/log/")).text


def test_a_token_is_logged_with_old_and_new_but_not_for_reading_or_a_refusal(owner, visitor):
    product = build.product_with_options()
    visitor.headers["Authorization"] = f"Bearer {create_token('warehouse', 'manager')}"
    url = "/api/v1/staff/variants/CO-500"

    visitor.patch(url, json={"price": "80", "stock_delta": -3})
    visitor.patch(url, json={"price": "free"})
    visitor.get(url)

    assert last() == (
        "token:warehouse",
        "Changed the price or the stock.",
        "بن كولومبي",
        f"/admin/products/{product.pk}/",
        [("Price (500 g)", "SAR 90.00", "SAR 80.00"), ("Stock (500 g)", "10", "7")],
    )
    shown = Page(owner.get("/admin/log/", params={"actor": "token:warehouse"})).text
    assert ("Changed the price" in shown, "Signed in." in shown) == (True, False)


def test_an_orders_step_shows_what_it_did_to_the_order(shop, visitor):
    build.product(sku="BN")
    order = build.order(("BN", 1))
    visitor.headers["Authorization"] = f"Bearer {create_token('till', 'manager')}"

    visitor.post(f"/api/v1/staff/orders/{order.pk}/mark-paid")

    assert last()[1:3] == ("Recorded the payment.", "Order 1001")
    assert ("Amount paid", "SAR 0.00", "SAR 145.00") in last()[4]


def test_an_orders_pages_log_each_step_and_nothing_about_its_buyer(owner):
    build.product(sku="BN")
    page = f"/admin/orders/order/{build.order(('BN', 1)).pk}/"

    form_at(owner, f"{page}edit/").submit({"line1": "زقاق الياسمين", "save": "1"})
    edited = last()
    form_at(owner, f"{page}note/", "text").submit({"text": "اتصل بأخيها 0559876543"})
    noted = last()
    form_at(owner, f"{page}confirm/", "version").submit()

    assert edited[4] == [("The customer's details", "", "")]
    assert noted[1:] == (
        *("The note has been added.", "Order 1001", f"{page}change/"),
        [("Staff note", None, None)],
    )
    assert last()[4] == [("Status", "“Awaiting confirmation”", "“Confirmed”")]


def test_the_api_logs_settings_and_a_new_product(owner, visitor):
    visitor.headers["Authorization"] = f"Bearer {create_token('erp', 'owner')}"

    visitor.patch("/api/v1/staff/settings", json={"cod_fee": "5"})
    settings = last()
    visitor.post("/api/v1/staff/products", json={"name": "هيل", "variants": [{"price": "9"}]})

    assert settings[4] == [("Cash on delivery fee", "SAR 0.00", "SAR 5.00")]
    assert last()[1:3] == ("Added the product.", "هيل")
    assert ("Price", None, "SAR 9.00") in last()[4]


def test_a_sale_made_during_a_request_is_not_put_down_to_staff(shop):
    build.product(sku="BN")
    watch = Watch({"sku": "BN"}, Store())

    build.order(("BN", 2))

    assert watch.outcome({})[1] == []


def test_a_form_logs_only_what_changed_and_nothing_when_refused(owner):
    path = f"/admin/categories/{build.category('قهوة').pk}/"

    form_at(owner, path).submit({"name": "<b>بن</b>"})
    form_at(owner, path).submit({"name": ""})

    assert last()[2:] == ("<b>بن</b>", path, [("Name", "قهوة", "<b>بن</b>")])
    assert "<b>بن</b>" not in owner.get("/admin/log/").text


def test_what_was_deleted_is_named_without_a_link_and_its_message_still_shows(owner):
    press(owner, f"/admin/products/{build.product('هيل').pk}/delete/")

    assert last()[1:] == ("“هيل” has been deleted.", "هيل", "", [])
    assert "“هيل” has been deleted." in owner.get("/admin/products/").text


def test_a_password_change_copies_no_password(owner):
    new = {"password": "another long password", "password_again": "another long password"}

    form_at(owner, "/admin/password/", "password").submit(new | {"old_password": build.PASSWORD})

    assert last()[1:] == ("Password changed. Your other devices are signed out.", "", "", [])


class Mixed(Form):
    key = SecretField(label="Key")
    phone = forms.CharField(label="Phone")
    city = forms.ChoiceField(label="City", choices=[("jed", "Jeddah")])
    amount = MoneyField(label="Amount")


@pytest.mark.parametrize(("copy_text", "phone"), [(False, None), (True, "0501234567")])
def test_secrets_are_never_copied_nor_text_on_pages_about_buyers(copy_text, phone):
    data = QueryDict("key=sk_live&phone=0501234567&city=jed&amount=18.6")

    changes = form_changes(Mixed(Store(currency="KWD"), data), copy_text=copy_text)

    assert in_english(changes) == [
        ("Key", None, None),
        ("Phone", None, phone),
        ("City", None, None),
        ("Amount", None, "KWD 18.600"),
    ]


def test_entries_are_kept_for_a_year(shop):
    for days in (364, 366):
        at = timezone.now() - timedelta(days=days)
        LogEntry.objects.create(created_at=at, actor=days, action=[], subject=[], changes=[])

    prune_log.call()

    assert [entry.actor for entry in LogEntry.objects.all()] == ["364"]


def test_fulfilment_staff_cannot_read_it(signed_in):
    assert signed_in("fulfilment").get("/admin/log/").status_code == 403
