"""Asking for feeds, and joining a feed's stored parts into its file."""

from collections.abc import Collection
from datetime import timedelta
from typing import IO

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone, translation

from dallah.infra.database.locks import lock
from dallah.shop.feeds.context import FeedContext
from dallah.shop.feeds.deflate import GzipJoiner, Piece
from dallah.shop.feeds.items import FEED_END, feed_start
from dallah.shop.feeds.jobs import LOCK, start_refreshing
from dallah.shop.feeds.models import Feed, Part, Refresher

KEEP_FETCHED_FOR = timedelta(days=35)  # a vendor may fetch as seldom as once a month
KEEP_VIEWED_FOR = timedelta(days=2)
STALLED_AFTER = timedelta(minutes=10)
_NOTE_EVERY = timedelta(minutes=10)  # so that a flood of fetches does not write to the database
_PARTS_AT_ONCE = 50


class FeedNotReady(Exception):
    """Some of its ranges have not been written yet."""


class FeedEmpty(Exception):
    """It has no item. A vendor that was given such a file would delete its whole catalog."""


def ask_for_feeds(vendors: Collection[str], *, fetching: bool) -> None:
    """Have these feeds made, and kept fresh for a while. Nothing else switches a feed on."""
    now = timezone.now()
    keep_until = now + (KEEP_FETCHED_FOR if fetching else KEEP_VIEWED_FOR)
    feeds = Feed.objects.filter(pk__in=vendors)
    is_noted = feeds.filter(keep_until__gt=keep_until - _NOTE_EVERY).count() == len(vendors)
    is_running = Refresher.objects.filter(enqueued_at__gt=now - STALLED_AFTER).exists()
    if is_noted and is_running:
        return
    with transaction.atomic():
        lock(LOCK)
        new = set(vendors).difference(feeds.values_list("pk", flat=True))
        Feed.objects.bulk_create(Feed(vendor=code, keep_until=keep_until) for code in new)
        feeds.filter(keep_until__lt=keep_until).update(keep_until=keep_until)
        if fetching:
            feeds.update(fetched_at=now)
        if new or not is_running:
            start_refreshing()


def is_ready(vendor: str) -> bool:
    return Feed.objects.filter(pk=vendor, is_ready=True).exists()


def item_counts() -> dict[str, int]:
    return dict(Part.objects.values_list("vendor").annotate(total=Sum("items")).order_by())


def write_feed(vendor: str, file: IO[bytes]) -> int:
    """Write the whole feed to `file` as gzip, and return the length of its XML.

    This only copies bytes. Each part is whole in itself, so one may be replaced meanwhile.
    """
    if not is_ready(vendor):
        raise FeedNotReady
    joiner, last = GzipJoiner(file), -1
    with translation.override("ar"):
        joiner.add_text(feed_start(FeedContext()))
    parts = Part.objects.filter(vendor=vendor).order_by("number")
    rows = parts.values_list("number", "deflated", "crc", "length")
    while some := list(rows.filter(number__gt=last)[:_PARTS_AT_ONCE]):
        for _number, deflated, crc, length in some:
            joiner.add(Piece(bytes(deflated), crc, length))
        last = some[-1][0]
    if last < 0:
        raise FeedEmpty
    joiner.add_text(FEED_END)
    joiner.finish()
    return joiner.length
