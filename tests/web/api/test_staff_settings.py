import pytest

from dallah.shop.accounts.tokens import create_token
from dallah.shop.store.models import current_store

SETTINGS = "/api/v1/staff/settings"


@pytest.fixture
def staff(visitor):
    visitor.headers["Authorization"] = f"Bearer {create_token('erp', 'owner')}"
    return visitor


def test_a_patch_changes_what_it_names_and_shows_in_the_shop(staff):
    before = staff.get(SETTINGS).json()
    staff.get("/")
    as_sent = {"seller_name": "مؤسسة البن", "invoices_enabled": False, "tax_rate": "7.5"}
    untidy = {"vat_number": "٣٠٠٠٠٠٠٠٠٠٠٠٠٠٣", "whatsapp": "0501234567", "cod_max": "500"}
    tidy = {"vat_number": "300000000000003", "whatsapp": "+966501234567", "cod_max": "500.00"}

    reply = staff.patch(SETTINGS, json=as_sent | untidy)

    assert reply.json() == staff.get(SETTINGS).json() == before | as_sent | tidy
    assert (current_store().tax_rate, current_store().cod_max) == (750, 50000)
    assert "300000000000003" in staff.get("/").text


@pytest.mark.parametrize(
    "change",
    [
        {"vat_number": "123"},
        {"tax_rate": "100"},
        {"tax_rate": 15},
        {"email": "nobody"},
        {"whatsapp": "1"},
        {"colour": "red"},
        {"name": "م" * 81},
        {"cod_fee": "-1"},
        {"cod_fee": None},
        {"cod_max": "0"},
        {"cod_expire_days": 0},
        {"cod_expire_days": 1},  # no later than the reminder
        {"currency": "KWD"},
    ],
)
def test_a_wrong_setting_is_named_and_nothing_is_saved(staff, change):
    reply = staff.patch(SETTINGS, json={"tagline": "جديد"} | change)

    assert (reply.status_code, [e["field"] for e in reply.json()["errors"]]) == (422, [*change])
    assert current_store().tagline == ""


@pytest.mark.parametrize("role", ["manager", "fulfilment"])
def test_only_the_owner_is_admitted(visitor, role):
    visitor.headers["Authorization"] = f"Bearer {create_token('erp', role)}"

    replies = [visitor.get(SETTINGS), visitor.patch(SETTINGS, json={"name": "آخر"})]

    assert ([reply.status_code for reply in replies], current_store().name) == ([403, 403], "")
