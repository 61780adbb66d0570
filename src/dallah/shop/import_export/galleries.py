"""Merges a file's pictures with those that the merchant has already chosen."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from django.utils.translation import gettext as _

from dallah.infra.network.public_url import public_url
from dallah.shop.catalog.edits import MAX_PICTURES, ProductEdit, VariantEdit
from dallah.shop.catalog.models import Product, ProductPicture
from dallah.shop.import_export import queries
from dallah.shop.import_export.records import Note, ProductRecord, excerpt
from dallah.shop.pictures.fetch import is_picture_address, pictures_by_url, request_downloads
from dallah.shop.pictures.models import Picture, live_pictures
from dallah.shop.text import one_line

Source = int | str  # a stored picture's id, or an address to download

_MOST_WARNINGS = 5  # about one product's pictures
_picture_url = attrgetter("picture_url")


@dataclass
class PlannedPictures:
    """The pictures that a product is to get."""

    gallery: dict[Source, str] | None = None  # with their alternative texts; `None`: as it is
    of_variants: dict[tuple[str, ...], Source | None] = field(default_factory=dict)  # by choices

    @property
    def addresses(self) -> list[str]:
        return [each for each in self.gallery or () if isinstance(each, str)]


def _has_pictures(record: ProductRecord) -> bool:
    """True if the record says anything of pictures, even that there are none."""
    if record.pictures is not None or record.description_pictures:
        return True
    return any(map(_picture_url, record.variants))


def _addresses(record: ProductRecord) -> dict[str, str]:
    listed = record.pictures or {}
    of_variants = (variant.picture_url for variant in record.variants if variant.picture_url)
    others = dict.fromkeys(of_variants, "") | (record.description_pictures or {})
    return listed | {url: alt for url, alt in others.items() if url not in listed}


class Galleries:
    def __init__(self, records: Sequence[ProductRecord], product_ids: Collection[int]) -> None:
        addresses = [url for record in filter(_has_pictures, records) for url in _addresses(record)]
        self._known = pictures_by_url(addresses) if addresses else {}
        ids = [picture.pk for picture in self._known.values()]
        self._in_use = queries.pictures_in_use(ids)
        self._shown: defaultdict[int, dict[Source, str]] = defaultdict(dict)
        self._served: dict[str, int] = {}  # by the name under /media/, as an export gives it
        if product_ids and any(map(_has_pictures, records)):
            rows = ProductPicture.objects.filter(product_id__in=list(product_ids))
            columns = ("product_id", "picture_id", "alt", "picture__sizes", "picture__digest")
            for product_id, pk, alt, sizes, digest in rows.order_by("position").values_list(
                *columns
            ):
                self._shown[product_id][pk] = alt
                self._served |= {name: pk for _width, _height, name in sizes} | {digest: pk}
        self._deleted = self._find_own_pictures(addresses, has_products=bool(product_ids))

    def _find_own_pictures(self, addresses: list[str], *, has_products: bool) -> set[str]:
        """Look up this shop's own addresses among all its pictures, and return the deleted ones."""
        if not addresses:
            return set()
        folder = f"{public_url()}/media/"
        own = {url for url in addresses if url.startswith(folder)}
        names = {url.removeprefix(folder) for url in own.difference(self._known)}
        names.difference_update(self._served)
        deleted = Picture.objects.filter(problem=Picture.Problem.DELETED)
        # A new shop may have been given the address of the one that it replaces, which still runs.
        if not names or not (has_products or deleted.exists()):
            return set()
        found = {
            name: pk
            for pk, digest, sizes in live_pictures().values_list("pk", "digest", "sizes").iterator()
            for name in names.intersection([digest, *(size[2] for size in sizes)])
        }
        in_use = queries.pictures_in_use(list(found.values()))
        self._served |= {name: pk for name, pk in found.items() if pk in in_use}
        return {folder + name for name in names.difference(self._served)}

    def plan(
        self,
        record: ProductRecord,
        product: Product,
        paired: list[VariantEdit],
        warnings: list[Note],
    ) -> PlannedPictures | None:
        if not _has_pictures(record):
            return None
        addresses = self._without_deleted(record, warnings)
        shown = self._shown.get(product.id, {})
        replacing = record.exact and record.pictures is not None
        gallery = {} if replacing else dict(shown)
        left_out = []
        for url, alt in addresses.items():
            source = self._source(url)
            if isinstance(source, str) and not is_picture_address(url):
                left_out.append(url)
            elif replacing or not self._was_removed(self._known.get(url), product):
                gallery.setdefault(source, one_line(alt)[:255])
        reason = _("The picture “%(text)s” was left out: it is not a web address.")
        # A cell of prose would otherwise give a warning for each of its thousands of words.
        for url in left_out[:_MOST_WARNINGS]:
            warnings.append(Note(record.row, reason % {"text": excerpt(url)}))
        if len(gallery) > MAX_PICTURES:
            reason = _("A product can have %(most)s pictures at most.")
            warnings.append(Note(record.row, reason % {"most": MAX_PICTURES}))
            gallery = dict(list(gallery.items())[:MAX_PICTURES])
        hanging = PlannedPictures(None if list(gallery.items()) == list(shown.items()) else gallery)
        for given, each in zip(record.variants, paired, strict=True):
            wanted = self._source(given.picture_url) if given.picture_url else None
            now = each.variant.picture_id
            free = given.picture_url is not None and (record.exact or now is None)
            if free and wanted != now and (wanted is None or wanted in gallery):
                hanging.of_variants[tuple(each.variant.choices)] = wanted
        if product.id:  # a later row may be another of its variants
            self._shown[product.id] = gallery
        return hanging if hanging.gallery is not None or hanging.of_variants else None

    def _without_deleted(self, record: ProductRecord, warnings: list[Note]) -> dict[str, str]:
        addresses = _addresses(record)
        if not self._deleted.isdisjoint(addresses):
            reason = _("A picture was left out: it has been deleted from this shop.")
            warnings.append(Note(record.row, reason))
        return {url: alt for url, alt in addresses.items() if url not in self._deleted}

    def _source(self, url: str) -> Source:
        if known := self._known.get(url):
            # A picture that is or may soon be deleted goes by its URL, so that it is restored.
            is_safe = known.pk in self._in_use and known.problem != Picture.Problem.DELETED
            return known.pk if is_safe else url
        return self._served.get(url.rpartition("/media/")[2], url)

    def _was_removed(self, picture: Picture | None, product: Product) -> bool:
        """True if the picture is newer than this product, and no product uses it any more."""
        if picture is None or picture.pk in self._in_use:
            return False
        return bool(product.id) and picture.created_at >= product.created_at


def attach_pictures(planned: Sequence[tuple[ProductEdit, PlannedPictures]]) -> None:
    """Put the pictures in the edits. Writes the new ones' rows and download jobs."""
    if not planned:
        return
    pictures = request_downloads([url for _edit, each in planned for url in each.addresses])

    def id_of(source: Source) -> int:
        return pictures[source].pk if isinstance(source, str) else source

    for edit, hanging in planned:
        if hanging.gallery is not None:
            shown = hanging.gallery.items()
            edit.gallery = [ProductPicture(picture_id=id_of(s), alt=alt) for s, alt in shown]
        for each in edit.variants:
            if (choices := tuple(each.variant.choices)) in hanging.of_variants:
                source = hanging.of_variants[choices]
                each.variant.picture_id = None if source is None else id_of(source)
