"""The checkout draws its blank fields once, and that must never show on a page."""

import pytest

from dallah.shop.pricing.models import ShippingRate
from dallah.shop.store.editing import editing_store
from dallah.web.storefront import checkout_page
from dallah.web.storefront.checkout_form import FIELDS
from tests.support import build, shopping


@pytest.fixture(autouse=True)
def drawn(monkeypatch, configure):
    configure(rate_limits="off")
    monkeypatch.setattr(checkout_page, "_blank_fields", cache := {})
    return cache


@pytest.fixture
def shopper(visitor):
    with editing_store() as store:
        store.vat_number = "300000000000003"
    shopping.add(visitor, build.product().pk)
    return visitor


def assert_as_if_uncached(send, monkeypatch):
    cached = send().text
    with monkeypatch.context() as patch:
        patch.setattr(checkout_page, "_blank_fields", {})
        assert cached == send().text


def test_no_typed_field_is_lost_or_shown_to_the_next_shopper(shopper, drawn, monkeypatch):
    def update(**typed):
        return shopper.post("/checkout", data={"update": "1", **typed})

    blank = update().text
    assert {key[0] for key in drawn} == {"contact", "place", "business", "note"}
    for name in FIELDS:
        assert_as_if_uncached(lambda name=name: update(**{name: "1"}), monkeypatch)
        drawn.clear()
        update(**{name: "1"})
        assert update().text == blank, name


def test_errors_are_shown_beside_blank_fields_and_are_not_kept(shopper, monkeypatch):
    blank = shopper.get("/checkout")

    refused = shopper.post("/checkout", data=shopping.filled(blank) | dict.fromkeys(FIELDS, ""))

    assert (refused.status_code, refused.text.count('aria-invalid="true"')) == (422, 6)
    assert shopper.get("/checkout").text == blank.text


def test_the_language_the_country_and_the_settings_show_at_once(shopper, monkeypatch):
    def check(path="/checkout", **typed):
        form = {"update": "1", **typed}
        assert_as_if_uncached(lambda: shopper.post(path, data=form), monkeypatch)

    check()
    check("/en/checkout")
    for name, value in (("sends_messages", True), ("vat_number", "")):
        with editing_store() as store:
            ShippingRate.objects.update(by_own_drivers=True)
            ShippingRate.objects.create(name="الكويت", country_code="KW")
            setattr(store, name, value)
        check(country_code="SA")
        check(country_code="KW")


@pytest.mark.parametrize("template", ["checkout", "address_fields", "business_fields"])
def test_a_themes_fields_are_always_drawn(shopper, drawn, monkeypatch, template):
    monkeypatch.setattr(
        checkout_page, "theme_templates", lambda: {f"storefront/{template}.html": ""}
    )

    assert 'name="phone"' in shopper.get("/checkout").text
    assert not drawn
