"""How many orders wait for staff or for money, and on which days they were placed."""

from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.db.models import Q

from dallah.shop.reports.period import Period
from dallah.shop.reports.sums import reading_sums


class Queue(NamedTuple):
    days: list[tuple[date, int, int]]  # each with its orders and their amount, the newest first
    zone: ZoneInfo

    @property
    def orders(self) -> int:
        return sum(orders for _day, orders, _amount in self.days)

    @property
    def amount(self) -> int:
        return sum(amount for _day, _orders, amount in self.days)

    def locate(self, start: int, stop: int) -> tuple[Q, int]:
        """Find a slice of the orders, counted from the newest, without reading the others.

        Returns a condition for the days that hold it, and how many of their orders come before it.
        """
        passed, before, days = 0, 0, []
        for day, orders, _amount in self.days:
            if passed + orders <= start:
                before += orders
            elif passed < stop:
                days.append(Period(day, day, self.zone).ids())
            passed += orders
        if not days:
            return Q(pk__in=[]), 0
        return Q(pk__gte=days[-1][0], pk__lt=days[0][1]), start - before


def queue_of(name: str, zone: ZoneInfo) -> Queue:
    """`name` is one of `records.QUEUES`."""
    with reading_sums(zone) as sums:
        return Queue(sums.queued(name), zone)
