"""Bulk writes that leave room for orders."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import QuerySet

T = TypeVar("T")

# Half of the 100 ms for which bulk work may hold SQLite's one writer.
TARGET_SECONDS = 0.05
LARGEST_BATCH = 500


class Pace:
    """Sizes and spaces a run of transactions. Work done between two counts towards their gap."""

    def __init__(
        self, smallest: int = 1, largest: int = LARGEST_BATCH, gap: float = 1, length: float = 1
    ) -> None:
        """Below `smallest`, a batch's fixed cost is most of it, and shrinking gains nothing.

        `gap` is the share of the usual gap to leave. With less, a waiting writer polls longer.
        `length` is likewise the share of a transaction's usual time.
        """
        self._gap_share = gap
        self.size = 5  # the weight that the next transaction should have
        self._smallest, self._largest, self._target = smallest, largest, TARGET_SECONDS * length
        self._free_until = 0.0

    @contextmanager
    def transaction(self, weight: int) -> Iterator[None]:
        time.sleep(max(0, self._free_until - time.perf_counter()))
        collecting = gc.isenabled()
        gc.disable()  # a full collection takes longer than a batch may
        try:
            with transaction.atomic():
                started = time.perf_counter()
                yield
                worked = max(time.perf_counter() - started, 1e-4)
            ended = time.perf_counter()
        finally:
            if collecting:
                gc.enable()
        # A smaller batch hardly shortens the wait for the disk, so a slow one must not shrink
        # batches to nothing.
        allowed = max(self._target - (ended - started - worked), self._target * 0.9)
        fitting = min(self.size * 2, int(weight * allowed / worked), self._largest)
        self.size = max(self._smallest, fitting)
        self._free_until = ended + _gap(ended - started) * self._gap_share


def in_batches(items: Sequence[T], write: Callable[[Sequence[T]], object]) -> None:
    """Call `write` on slices of `items`, each in a short transaction whose time sizes the next."""
    done, pace = 0, Pace()
    while batch := items[done : done + pace.size]:
        with pace.transaction(len(batch)):
            write(batch)
        done += len(batch)


def leave_gap(held: float) -> None:
    time.sleep(_gap(held))


def _gap(held: float) -> float:
    """After a transaction of `held` seconds: SQLite's waiting writers poll, so they need a gap."""
    return min(held, TARGET_SECONDS) / 2 if connection.vendor == "sqlite" else 0


def delete_in_batches(rows: QuerySet[Any]) -> None:
    """Delete `rows`. One that has stopped matching by the time of its batch is kept."""
    while ids := list(rows.values_list("pk", flat=True)[:20_000]):
        in_batches(ids, lambda batch: rows.filter(pk__in=batch).delete())
