import pytest

from dallah.shop.store.models import current_store
from tests.support import build
from tests.web.backoffice.browsing import form_at, sign_in, upload


@pytest.mark.parametrize(("chosen", "currency"), [("", "KWD"), ("USD", "USD")])
def test_the_currency_follows_the_country_unless_one_is_chosen(visitor, chosen, currency):
    sign_in(visitor, build.staff().email)
    form = form_at(visitor, "/admin/setup/")
    assert form.values["currency"] == ""

    form.submit({"name": "محمصة", "country_code": "KW", "currency": chosen})

    assert (current_store().country_code, current_store().currency) == ("KW", currency)
    assert visitor.get("/admin/").status_code == 200


def test_the_currency_is_locked_once_there_are_orders(owner):
    build.product(sku="BN")
    build.order(("BN", 1))

    form_at(owner, "/admin/setup/").submit({"country_code": "KW", "currency": "KWD"})

    assert (current_store().country_code, current_store().currency) == ("KW", "SAR")


def test_settings_are_typed_and_shown_in_human_units(owner):
    typed = {"tax_rate": "٧٫٥", "shipping_fee": "30", "phone": "٠٥٠١٢٣٤٥٦٧", "max_quantity": "5"}

    form_at(owner, "/admin/settings/").submit(typed, [upload("banner-upload")])

    store, shown = current_store(), form_at(owner, "/admin/settings/").values
    assert (store.tax_rate, store.shipping_fee, store.max_quantity) == (750, 3000, 5)
    assert (store.phone, store.banner is None) == ("+966501234567", False)
    assert (shown["tax_rate"], shown["shipping_fee"]) == ("7.5", "30.00")


@pytest.mark.parametrize(
    "typed", [{"tax_rate": "100"}, {"shipping_fee": "1.234"}, {"max_quantity": "0"}, {"phone": "1"}]
)
def test_a_wrong_setting_saves_nothing(owner, typed):
    reply = form_at(owner, "/admin/settings/").submit(typed | {"tagline": "جديد"})

    assert (reply.status_code, current_store().tagline) == (422, "")
