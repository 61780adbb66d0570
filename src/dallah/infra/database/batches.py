"""Bulk writes that leave room for orders."""

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import QuerySet

T = TypeVar("T")

# Half of the 100 ms for which bulk work may hold SQLite's one writer.
TARGET_SECONDS = 0.05
LARGEST_BATCH = 500


def in_batches(
    items: Sequence[T],
    write: Callable[[Sequence[T]], object],
    *,
    weigh: Callable[[T], int] = lambda item: 1,
) -> None:
    """Call `write` on slices of `items`, each in a short transaction of its own.

    The pace of one slice sizes the next, so `weigh` the items if some cost more than others.
    """
    done, size = 0, 5
    while done < len(items):
        end, weight = done + 1, weigh(items[done])
        while end < len(items) and weight + weigh(items[end]) <= size:
            end, weight = end + 1, weight + weigh(items[end])
        with transaction.atomic():
            started = time.perf_counter()
            write(items[done:end])
        held = max(time.perf_counter() - started, 1e-4)
        done = end
        size = max(1, min(size * 2, int(weight * TARGET_SECONDS / held), LARGEST_BATCH))
        if done < len(items):
            leave_gap(held)


def leave_gap(held: float) -> None:
    """After a transaction of `held` seconds: SQLite's waiting writers poll, so they need a gap."""
    if connection.vendor == "sqlite":
        time.sleep(min(held, TARGET_SECONDS) / 2)


def delete_in_batches(rows: QuerySet[Any]) -> None:
    """Delete `rows`. One that has stopped matching by the time of its batch is kept."""
    while ids := list(rows.values_list("pk", flat=True)[:20_000]):
        in_batches(ids, lambda batch: rows.filter(pk__in=batch).delete())
