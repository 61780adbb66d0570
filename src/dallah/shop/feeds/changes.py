"""Finds the ranges that no longer agree with the pages.

It reads the page cache's purge log. Every write that changes a page is there already, so no use
case has to know of feeds, and an order that leaves a product's page as it is costs them nothing.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

from dallah.infra.database.rows import values_among
from dallah.infra.pagecache.jobs import KEEP_LOG_FOR
from dallah.infra.pagecache.models import Purge
from dallah.infra.pagecache.versions import EVERY_PAGE
from dallah.shop.catalog.listing_queries import id_ranges_in_use
from dallah.shop.feeds.context import FeedContext
from dallah.shop.feeds.models import IDS_PER_RANGE, Range, Refresher

# An entry is dated before its transaction commits, and by another machine's clock.
LOOK_BACK = timedelta(minutes=5)
_ENTRIES_AT_ONCE = 200


class Changes(NamedTuple):
    numbers: set[int]  # of the stale ranges
    seen_ids: list[int]  # for `Refresher`


def find_changes(state: Refresher, context: FeedContext, now: datetime, *, whole: bool) -> Changes:
    """With `whole`, or if the log no longer reaches back to the last reading, all are stale."""
    since = (state.read_at or now) - LOOK_BACK
    recent = list(Purge.objects.filter(created_at__gte=since).values_list("pk", "created_at"))
    seen_ids = [pk for pk, at in recent if at >= now - LOOK_BACK]
    if whole or state.edition != context.edition or since < now - KEEP_LOG_FOR:
        stored = Range.objects.values_list("pk", flat=True)
        return Changes({*stored, *id_ranges_in_use(IDS_PER_RANGE)}, seen_ids)

    numbers = set(Range.objects.filter(expires_at__lte=now).values_list("pk", flat=True))
    unseen, others = sorted({pk for pk, _at in recent}.difference(state.seen_ids)), set()
    for start in range(0, len(unseen), _ENTRIES_AT_ONCE):
        for (keys,) in values_among(Purge, "id", unseen[start : start + _ENTRIES_AT_ONCE], "keys"):
            for key in keys.split():
                kind, _, pk = key.partition(":")
                if kind == "product":
                    numbers.add(int(pk) // IDS_PER_RANGE)
                elif kind in ("picture", EVERY_PAGE):
                    others.add(key)
    # Any setting purges every page, so look at whether a range's brands or categories changed.
    for number, keys, digest in (
        Range.objects.values_list("pk", "keys", "names_digest") if others else ()
    ):
        is_renamed = EVERY_PAGE in others and digest != context.names_digest(keys)
        if is_renamed or not others.isdisjoint(keys):
            numbers.add(number)
    return Changes(numbers, seen_ids)
