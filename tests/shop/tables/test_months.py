from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from dallah.infra.settings import SetupError
from dallah.infra.uuid7 import uuid7
from dallah.shop.orders.tables import order_tables
from dallah.shop.tables.months import Month, new_ranges

RIYADH, CAIRO = ZoneInfo("Asia/Riyadh"), ZoneInfo("Africa/Cairo")


def test_a_month_begins_at_the_shops_midnight():
    order = uuid7(datetime(2024, 12, 31, 21, tzinfo=UTC))

    assert (Month.of_id(order, RIYADH), Month.of_id(order, CAIRO)) == ((2025, 1), (2024, 12))


def test_months_meet_after_a_change_of_zone():
    present = list(new_ranges({Month(2024, 12), Month(2025, 2)}, RIYADH, []))

    (between,) = new_ranges({Month(2024, 12), Month(2025, 1)}, CAIRO, present)

    assert between == (present[0].end, present[1].start, "2025_01")


@pytest.mark.parametrize("text", ["2025-01", " 2025/1", "٢٠٢٥-٠١"])
def test_a_month_is_read_as_typed(text):
    assert Month.named(text) == (2025, 1)


@pytest.mark.parametrize("text", ["", "2025", "2025-13", "01-2025", "2025-01-15", "0000-01"])
def test_what_is_no_month_is_refused(text):
    with pytest.raises(SetupError, match="like 2025-01"):
        Month.named(text)


def test_every_table_of_an_order_has_its_id_in_the_primary_key():
    for table in order_tables():
        assert table.column in [field.column for field in table.model._meta.pk_fields]
