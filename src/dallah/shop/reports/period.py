"""A report's date range, in whole days of the shop's time zone."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Literal
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db.models import Q
from django.utils.translation import gettext as _

from dallah.infra.uuid7 import first_uuid7
from dallah.shop.orders.models import ArchivedMonth
from dallah.shop.refusal import BadInput

Step = Literal["day", "month"]

MOST_DAYS = 5 * 366
DAY = timedelta(days=1)


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    zone: ZoneInfo

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise BadInput(_("The last day must not be before the first."), field="last")
        if self.days > MOST_DAYS:
            raise BadInput(_("Choose a period of up to five years."), field="last")

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def holds(self, column: str) -> Q:
        """Return a filter for `column` within the period, as a range that an index can serve."""
        start, end = self._bounds()
        return Q(**{f"{column}__gte": start, f"{column}__lt": end})

    def ids(self) -> tuple[UUID, UUID]:
        """Return the half-open range of the ids of orders placed in the period."""
        start, end = self._bounds()
        return first_uuid7(start), first_uuid7(end)

    def lacks_archived_orders(self) -> bool:
        """True if an archived order may have been invoiced, paid or credited in the period."""
        start, end = self._bounds()
        reaching = Q(last_event_at__gte=start, first_id__lt=first_uuid7(end))
        return ArchivedMonth.objects.filter(reaching).exists()

    def steps(self, step: Step) -> list[date]:
        """Return each day of the period, or the first day of each of its months."""
        days = (self.first + n * DAY for n in range(self.days))
        return list(days if step == "day" else dict.fromkeys(day.replace(day=1) for day in days))

    def _bounds(self) -> tuple[datetime, datetime]:
        # Where daylight saving skips midnight, as in Cairo, this is the moment of the jump.
        return (
            datetime.combine(self.first, time.min, self.zone),
            datetime.combine(self.last + DAY, time.min, self.zone),
        )


def presets(today: date, zone: ZoneInfo) -> dict[str, Period]:
    def quarter_of(day: date) -> date:
        return date(day.year, day.month - (day.month - 1) % 3, 1)

    month, quarter = today.replace(day=1), quarter_of(today)
    return {
        "today": Period(today, today, zone),
        "month": Period(month, today, zone),
        "last_month": Period((month - DAY).replace(day=1), month - DAY, zone),
        "quarter": Period(quarter, today, zone),
        "last_quarter": Period(quarter_of(quarter - DAY), quarter - DAY, zone),
        "year": Period(date(today.year, 1, 1), today, zone),
    }
