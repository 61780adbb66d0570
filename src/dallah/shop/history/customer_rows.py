"""Reads a table that has a row for each customer."""

import re
from collections.abc import Iterator

from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.shop.customers.models import Consent, Source
from dallah.shop.history.cells import Cells
from dallah.shop.history.records import Answer, CustomerRecord
from dallah.shop.import_export.records import BadRow, excerpt
from dallah.shop.import_export.sheet import Row, header_key, header_keys
from dallah.shop.refusal import BadInput
from dallah.shop.text import one_line

MOST_TAGS, LONGEST_TAG = 250, 255

_CHANNELS = Consent.Channel.values
_ANSWERS = header_keys(
    {
        "yes": ("yes", "y", "true", "1", "subscribed", "نعم", "مشترك", "موافق"),
        "no": (
            *("no", "n", "false", "0", "unsubscribed", "not_subscribed"),
            *("لا", "غير مشترك", "غير موافق"),
        ),
    }
)


def read_customers(cells: Cells) -> Iterator[CustomerRecord | BadRow]:
    for line in cells.sheet.lines:
        cells.warnings = []
        row = cells.row(line)
        label = f"#{excerpt(row['source_id'])}" if cells.source == Source.WOOCOMMERCE else ""
        try:
            record = _customer(cells, row)
        except BadRow as fault:
            yield BadRow(fault.row, f"{label}: {fault}" if label else str(fault))
        else:
            record.label = label
            yield record


def _customer(cells: Cells, row: Row) -> CustomerRecord:
    row.check_width()
    record = cells.person(row)
    if not record.email and not record.phone:
        causes = (note.reason for note in record.warnings[:2])
        needed = _("A customer needs a valid phone or email.")
        raise BadRow(row.number, " ".join((needed, *causes)))
    record.note = cells.note(row)
    record.tags = _tags(cells, row)
    record.created_at = cells.moment(row, "created_at")
    record.order_count = cells.optional(row, lambda: row.quantity("order_count"))
    for channel in _CHANNELS:
        if answer := _answer(cells, row, channel):
            record.answers.append(answer)
    return record


def _tags(cells: Cells, row: Row) -> list[str]:
    tags = list(dict.fromkeys(filter(None, map(one_line, re.split("[,،|]", row["tags"])))))
    if len(tags) > MOST_TAGS:
        cells.warn(row, _("Only the first %(most)s tags were read.") % {"most": MOST_TAGS})
    return [cells.shortened(row, tag, LONGEST_TAG) for tag in tags[:MOST_TAGS]]


def _answer(cells: Cells, row: Row, channel: str) -> Answer | None:
    if not row.get(f"{channel}_consent"):
        return None
    is_granted = cells.optional(row, lambda: row.read(f"{channel}_consent", _yes_or_no))
    if is_granted is None:
        return None
    at = cells.moment(row, f"{channel}_consent_at")
    if at and at > timezone.now():  # it would outrank every real refusal
        cells.warn(row, _("The date of a consent is in the future, so it was left out."))
        at = None
    return Answer(channel, is_granted, at)


def _yes_or_no(text: str) -> bool:
    if not (answer := _ANSWERS.get(header_key(text))) or text.startswith("-"):
        raise BadInput(_("Write yes or no."))
    return answer == "yes"
