"""Writes one range of products for each vendor, and stores the result."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from dallah.infra.database.writes import insert
from dallah.shop.catalog.browse import ProductDetail, load_details, load_published
from dallah.shop.catalog.queries import memberships_of
from dallah.shop.feeds.context import FeedContext, brand_key, category_key
from dallah.shop.feeds.deflate import PieceWriter
from dallah.shop.feeds.items import items_of
from dallah.shop.feeds.models import IDS_PER_RANGE, Omission, Part, Range
from dallah.shop.feeds.vendors import VENDORS

_MOST_SKUS_NAMED = 10


class WrittenRange(NamedTuple):
    range: Range
    parts: list[Part]
    omissions: list[Omission]


def write_range(number: int, vendors: Collection[str], context: FeedContext) -> WrittenRange:
    """Price the range's products as their pages do. This only reads, and holds no lock."""
    details = load_details(load_published(_ids(number)))
    homes: defaultdict[int, list[int]] = defaultdict(list)
    for product_id, category_id in sorted(memberships_of(_ids(number))):
        homes[product_id].append(category_id)
    writers = {code: PieceWriter() for code in vendors}
    counts, omissions = dict.fromkeys(vendors, 0), []
    keys: set[str] = set()
    for detail in details:
        product = detail.product
        keys.update(map(category_key, homes[product.pk]), [brand_key(product.brand_id)])
        keys.update(detail.page_keys[1:])  # of the pictures that are not ready
        left_out: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for item in items_of(detail, homes[product.pk], context):
            for code, vendor in VENDORS.items():
                if reason := item.reason_left_out(vendor):
                    left_out[reason, code].append(item.variant.sku)
                elif code in writers:
                    writers[code].write(item.xml(vendor, context))
                    counts[code] += 1
        omissions += _omissions(detail, left_out)
    changes = [detail.until for detail in details if detail.until]
    state = Range(
        number=number,
        expires_at=min([*changes, _latest_expiry(number)]) if details else None,
        keys=sorted(keys),
        names_digest=context.names_digest(sorted(keys)),
    )
    parts = [
        Part(vendor=code, number=number, items=counts[code], **writer.finish()._asdict())
        for code, writer in writers.items()
        if counts[code]
    ]
    return WrittenRange(state, parts, omissions)


def store_range(written: WrittenRange) -> None:
    """Replace the stored range. The caller opens the transaction."""
    number = written.range.number
    Part.objects.filter(number=number).delete()
    Part.objects.bulk_create(written.parts)
    ids = _ids(number)
    Omission.objects.filter(product_id__range=(ids[0], ids[-1])).delete()
    insert(written.omissions)
    written.range.save()


def _ids(number: int) -> range:
    return range(number * IDS_PER_RANGE, (number + 1) * IDS_PER_RANGE)


def _latest_expiry(number: int) -> datetime:
    """A change made by someone's own SQL shows within two days. The ranges take turns."""
    return timezone.now() + timedelta(days=1, minutes=number % 1440)


def _omissions(detail: ProductDetail, left_out: dict[tuple[str, str], list[str]]) -> list[Omission]:
    """Make one row for all the vendors that leave out the same variants for the same reason."""
    vendors: defaultdict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for (reason, code), skus in left_out.items():
        named = () if len(skus) == len(detail.offers) else tuple(skus[:_MOST_SKUS_NAMED])
        vendors[reason, named].append(code)
    return [
        Omission(product_id=detail.product.pk, reason=why, vendors=" ".join(codes), skus=[*named])
        for (why, named), codes in vendors.items()
    ]
