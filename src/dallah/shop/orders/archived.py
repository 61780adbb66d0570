"""Whether orders have left for an archive, for the pages that would otherwise just miss them."""

from datetime import datetime
from uuid import UUID

from dallah.shop.orders.models import ArchivedMonth


def archived_month_of(order_id: UUID) -> str | None:
    found = ArchivedMonth.objects.filter(first_id__lte=order_id, end_id__gt=order_id)
    return found.values_list("month", flat=True).first()


def months_missing_from(start: datetime, end_id: UUID) -> list[str]:
    """The archived months whose orders may have been invoiced, paid or credited in a period."""
    found = ArchivedMonth.objects.filter(last_event_at__gte=start, first_id__lt=end_id)
    return list(found.order_by("month").values_list("month", flat=True))
