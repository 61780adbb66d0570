import pytest

from dallah.shop.refusal import BadInput
from dallah.shop.store.models import Store
from dallah.shop.store.seller import check_seller, issues_tax_invoices

NUMBER = "310122393500003"


def test_details_are_tidied_in_place():
    store = Store(
        seller_name=" مؤسسة\n البن ", seller_address="شارع  ١٢", vat_number="٣١٠ ١٢٢-٣٩٣٥٠٠٠٠٣"
    )

    check_seller(store)

    assert (store.seller_name, store.seller_address) == ("مؤسسة البن", "شارع 12")
    assert store.vat_number == NUMBER


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"vat_number": "210122393500003"}, "vat_number"),
        ({"vat_number": "310122393500002"}, "vat_number"),
        ({"vat_number": "31012239350003"}, "vat_number"),
        ({"vat_number": "رقم", "country_code": "AE"}, "vat_number"),
        ({"seller_name": "ب" * 64}, "seller_name"),
        ({"name": "ب" * 64, "vat_number": NUMBER}, "seller_name"),
        ({"seller_address": "a" * 301}, "seller_address"),
    ],
)
def test_a_refusal_names_its_field(fields, field):
    with pytest.raises(BadInput) as refusal:
        check_seller(Store(**fields))

    assert refusal.value.field == field


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"vat_number": NUMBER}, True),
        ({"vat_number": NUMBER, "seller_name": "ب" * 63 + "a"}, True),
        ({"seller_name": "مؤسسة"}, False),
        ({"vat_number": NUMBER, "currency": "USD"}, False),
        ({"vat_number": "100123456700003", "country_code": "AE", "currency": "AED"}, False),
    ],
)
def test_only_a_registered_saudi_seller_in_riyals_issues_tax_invoices(fields, expected):
    store = Store(**fields)

    check_seller(store)

    assert issues_tax_invoices(store) is expected
