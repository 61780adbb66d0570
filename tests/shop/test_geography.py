import pytest

from dallah.shop.geography.countries import countries
from dallah.shop.geography.phones import may_be_among, parse_phone
from dallah.shop.money import parse_amount
from dallah.shop.refusal import BadInput

SAUDI = countries()["SA"]


@pytest.mark.parametrize(
    "typed",
    [
        "0501234567",
        "٠٥٠١٢٣٤٥٦٧",
        "۰۵۰۱۲۳۴۵۶۷",
        "+966 50 123 4567",
        "00966501234567",
        "966501234567",
        "966501234567+",
        "+966 (0)50-123-4567",
        "501234567",
        "\u202a+966\u00a050\u2011123\u20114567\u202c",  # pasted from a phone's contacts
    ],
)
def test_phones_as_people_type_them(typed):
    assert parse_phone(typed, SAUDI) == "+966501234567"
    assert may_be_among(typed, ["+966551112233", "+966501234567"])
    assert not may_be_among(typed, ["+966551112233"])


def test_a_foreign_phone_needs_only_its_code():
    assert parse_phone("00971 50 123 4567", SAUDI) == "+971501234567"


@pytest.mark.parametrize(("typed", "is_foreign"), [("0501234567", True), ("500123", False)])
def test_a_foreign_phone_without_its_code_is_asked_for_it(typed, is_foreign):
    with pytest.raises(BadInput) as refusal:
        parse_phone(typed, countries()["KW"])

    assert ("calling code" in str(refusal.value)) == is_foreign


@pytest.mark.parametrize("typed", ["", "050123456", "05012345678", "050CALLNOW", "+", "+999123456"])
def test_a_wrong_phone_is_refused_with_an_example(typed):
    with pytest.raises(BadInput, match="0501234567"):
        parse_phone(typed, SAUDI)


@pytest.mark.parametrize(
    ("typed", "name"),
    [("جده", "جدة"), ("riyadh", "الرياض"), ("الاحساء", "الأحساء"), ("Khobar", "الخبر")],
)
def test_places_are_found_in_any_usual_spelling(typed, name):
    assert SAUDI.find_place(typed).name == name


@pytest.mark.parametrize("country", countries().values(), ids=countries())
def test_each_countrys_data_holds_together(country):
    assert parse_phone(country.phone_example, country).endswith(country.phone_example[1:])
    assert parse_amount(country.shipping_fee, country.currency) > 0
    for place in country.places:
        assert country.find_place(place.name) == country.find_place(place.name_en) == place
