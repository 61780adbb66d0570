"""A period's XML documents, as one ZIP file that is written as it is downloaded."""

from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import chain
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.shop.invoices.models import ZatcaDocument, ZatcaUnit
from dallah.shop.refusal import BadInput

AT_ONCE = 100
MOST_IN_A_ZIP = 20_000
_FOLDERS: dict[str, str] = {
    ZatcaDocument.State.WAITING: "not-sent/",
    ZatcaDocument.State.DROPPED: "not-sent/",
    ZatcaDocument.State.REJECTED: "rejected/",
    ZatcaDocument.State.REPLACED: "rejected/",
}


class _Pipe(BytesIO):
    """A file that cannot seek, so that `ZipFile` never goes back to what has been sent."""

    def tell(self) -> int:
        raise OSError

    def drain(self) -> bytes:
        chunk = self.getvalue()
        self.seek(0)
        self.truncate()
        return chunk


def signed_documents(in_period: Q) -> QuerySet[ZatcaDocument]:
    signed = ZatcaDocument.objects.filter(in_period, unit__isnull=False)
    if not signed.exists():
        raise BadInput(_("No signed document is dated in this period."), field="first")
    return signed


def archive_chunks(
    in_period: Q, advance: Callable[[int], None] = lambda count: None
) -> Iterator[bytes]:
    """Accepted documents are at the top, and all others in folders that say what they are.

    A ZIP file's directory stays in memory until its end. So more than `MOST_IN_A_ZIP` documents
    are spread over several ZIP files inside this one. `advance` is told of each few that are added.
    """
    signed, pipe = signed_documents(in_period), _Pipe()
    volumes = _volumes(signed)
    first, second = next(volumes), next(volumes, None)
    if second is None:
        yield from _zipped(first, advance)
        return
    with ZipFile(pipe, "w") as outer:
        for number, ids in enumerate(chain([first, second], volumes), 1):
            entry = ZipInfo(f"part-{number:03}.zip", timezone.now().timetuple()[:6])
            with outer.open(entry, "w") as inner:
                for chunk in _zipped(ids, advance):
                    inner.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()


def _volumes(signed: QuerySet[ZatcaDocument]) -> Iterator[list[UUID]]:
    """Yield the documents' ids, oldest first, as many at a time as go into one ZIP file."""
    keys = rest = signed.order_by("issued_at", "pk").values_list("issued_at", "pk")
    while some := list(rest[:MOST_IN_A_ZIP]):
        yield [pk for _at, pk in some]
        at, pk = some[-1]
        rest = keys.filter(issued_at__gte=at).exclude(issued_at=at, pk__lte=pk)


def _zipped(ids: list[UUID], advance: Callable[[int], None]) -> Iterator[bytes]:
    units, pipe = ZatcaUnit.objects.in_bulk(), _Pipe()
    with ZipFile(pipe, "w") as archive:
        for start in range(0, len(ids), AT_ONCE):
            batch = ZatcaDocument.objects.filter(pk__in=ids[start : start + AT_ONCE])
            for document in batch.order_by("number", "revision"):
                unit = units[document.unit_id]
                folder = "simulation/" * unit.is_simulation + _FOLDERS.get(document.state, "")
                entry = ZipInfo(
                    folder + document.file_name(unit), document.issued_at.timetuple()[:6]
                )
                archive.writestr(entry, document.xml, ZIP_DEFLATED)
                advance(1)
            yield pipe.drain()
    yield pipe.drain()
