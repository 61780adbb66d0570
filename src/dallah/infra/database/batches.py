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


def in_batches(items: Sequence[T], write: Callable[[Sequence[T]], object]) -> None:
    """Call `write` on slices of `items`, each in a short transaction of its own."""
    done, size = 0, 5
    while done < len(items):
        with transaction.atomic():
            started = time.perf_counter()
            write(items[done : done + size])
        held = max(time.perf_counter() - started, 1e-4)
        done += size
        size = max(1, min(size * 2, int(size * TARGET_SECONDS / held), LARGEST_BATCH))
        if connection.vendor == "sqlite" and done < len(items):
            # Waiting writers poll rather than queue, so they need a gap to find.
            time.sleep(min(held, TARGET_SECONDS) / 2)


def delete_in_batches(rows: QuerySet[Any]) -> None:
    """Delete `rows`. One that has stopped matching by the time of its batch is kept."""
    while ids := list(rows.values_list("pk", flat=True)[:20_000]):
        in_batches(ids, lambda batch: rows.filter(pk__in=batch).delete())
