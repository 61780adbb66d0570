from datetime import UTC, datetime

from django.urls import reverse

from dallah.infra.uuid7 import first_uuid7, uuid7
from dallah.shop.orders.models import ArchivedMonth


def test_pages_say_that_orders_are_archived(owner):
    first, end, last = (datetime(2025, month, 1, tzinfo=UTC) for month in (1, 2, 3))
    ArchivedMonth.objects.create(
        month="2025-01",
        first_id=first_uuid7(first),
        end_id=first_uuid7(end),
        orders=1,
        last_event_at=last,
    )

    def report(day, more=""):
        return owner.get(f"/admin/reports/?first={day}&last={day}&by=day{more}").text

    assert (
        "are archived"
        in owner.get(reverse("admin:order", args=[uuid7(first)]), follow_redirects=True).text
    )
    assert owner.get(reverse("admin:order", args=[uuid7(end)])).status_code == 404
    assert "incomplete" in report("2025-02-10")
    assert "incomplete" in report("2025-02-10", "&csv=1")
    assert "incomplete" not in report("2025-03-10") + report("2024-12-10")
