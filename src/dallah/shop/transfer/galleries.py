"""Adding a file's pictures to products, beside those that the merchant has chosen."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from django.utils.translation import gettext as _

from dallah.shop.catalog.edits import MAX_PICTURES, ProductEdit, VariantEdit
from dallah.shop.catalog.models import Product, ProductPicture
from dallah.shop.pictures.fetch import is_picture_address, picture_from, pictures_from
from dallah.shop.pictures.models import Picture
from dallah.shop.text import one_line
from dallah.shop.transfer.records import Note, ProductRecord, excerpt


def _addresses(record: ProductRecord) -> dict[str, str]:
    of_variants = (variant.picture_url for variant in record.variants if variant.picture_url)
    return record.pictures | {url: "" for url in of_variants if url not in record.pictures}


class Galleries:
    def __init__(self, records: Sequence[ProductRecord], product_ids: Collection[int]) -> None:
        self._known = pictures_from([url for record in records for url in _addresses(record)])
        self._shown: defaultdict[int, list[ProductPicture]] = defaultdict(list)
        self._in_use: set[int] = set()
        if any(map(_addresses, records)):
            rows = ProductPicture.objects.filter(product_id__in=list(product_ids))
            for shown in rows.order_by("position"):
                self._shown[shown.product_id].append(shown)
            used = ProductPicture.objects.filter(picture__in=self._known.values())
            self._in_use = set(used.values_list("picture_id", flat=True))

    def additions(
        self, record: ProductRecord, product: Product, warnings: list[Note]
    ) -> dict[str, str]:
        """The addresses, with their alternative texts, that the product's gallery lacks."""
        shown = {each.picture_id for each in self._shown.get(product.pk, ())}
        wanted = {}
        for url, alt in _addresses(record).items():
            known = self._known.get(url)
            if not known and not is_picture_address(url):
                reason = _("The picture “%(text)s” was left out: it is not a web address.")
                warnings.append(Note(record.row, reason % {"text": excerpt(url)}))
            elif not known or not (known.pk in shown or self._was_removed(known, product)):
                wanted[url] = one_line(alt)[:255]
        room = max(MAX_PICTURES - len(shown), 0)
        if len(wanted) > room:
            reason = _("A product can have %(most)s pictures at most.")
            warnings.append(Note(record.row, reason % {"most": MAX_PICTURES}))
        return dict(list(wanted.items())[:room])

    def add(self, edit: ProductEdit, additions: dict[str, str]) -> None:
        """Writes the pictures' rows and download jobs."""
        if not additions:
            return
        edit.gallery = list(self._shown.get(edit.product.pk, ()))
        for url, alt in additions.items():
            if url not in self._known:
                self._known[url] = picture_from(url)
            self._in_use.add(self._known[url].pk)
            edit.gallery.append(ProductPicture(picture=self._known[url], alt=alt))

    def point_variants(self, record: ProductRecord, paired: list[VariantEdit]) -> None:
        """Give the file's picture to each variant that has none."""
        for given, each in zip(record.variants, paired, strict=True):
            picture = self._known.get(given.picture_url)
            if picture and picture.pk in self._in_use and each.variant.picture_id is None:
                each.variant.picture = picture

    def _was_removed(self, picture: Picture, product: Product) -> bool:
        """It came in during this product's life, and no product shows it any more."""
        return picture.pk not in self._in_use and picture.created_at >= product.created_at
