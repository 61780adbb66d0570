"""Finding the stored product that a record is about."""

import re
from collections.abc import Sequence
from hashlib import sha256

from django.utils.translation import gettext as _

from dallah.shop.catalog.editing import load_edits
from dallah.shop.catalog.edits import ProductEdit
from dallah.shop.catalog.models import Membership, Product, Variant
from dallah.shop.transfer.records import BadRow, ProductRecord, excerpt

INVENTED_SKU = re.compile(r"D[0-9]+-[0-9]+")


def import_key(record: ProductRecord) -> str:
    """What finds the product again where its SKU cannot."""
    return record.key or ("" if record.skus else _name_key(record))


def _name_key(record: ProductRecord) -> str:
    return f"name:{sha256(record.name.encode()).hexdigest()[:32]}"


class Claims:
    """Keeps two of a file's records from both becoming the same stored product."""

    def __init__(self, records: Sequence[ProductRecord]) -> None:
        self._keys = set(map(import_key, records)) - {""}
        self._rows: dict[int, int] = {}

    def take(self, record: ProductRecord, edit: ProductEdit) -> bool:
        if edit.product.import_key in self._keys:
            return False
        return self._rows.setdefault(edit.product.pk, record.row) == record.row


class Matches:
    """The stored products for some of a file's records."""

    def __init__(self, records: Sequence[ProductRecord], claims: Claims) -> None:
        self._claims = claims
        keyed = Product.objects.filter(import_key__in=[r.key or _name_key(r) for r in records])
        self._by_key = dict(keyed.order_by("-pk").values_list("import_key", "pk"))
        with_sku = Variant.objects.filter(sku__in=[sku for r in records for sku in r.skus])
        self._by_sku = dict(with_sku.values_list("sku", "product_id"))
        self.edits = load_edits({*self._by_key.values(), *self._by_sku.values()})
        self.memberships = set(
            Membership.objects.filter(product_id__in=list(self.edits)).values_list(
                "product_id", "category_id"
            )
        )

    def find(self, record: ProductRecord) -> ProductEdit | None:
        owners = [self.edits[pk] for pk in map(self._by_sku.get, record.skus) if pk in self.edits]
        keyed = self.edits.get(self._by_key.get(record.key or _name_key(record), 0))
        if not record.key:
            return owners[0] if owners else self._namesake(record, keyed)
        found = keyed or next((edit for edit in owners if self._adopts(record, edit)), None)
        for variant in record.variants:
            owner = self.edits.get(self._by_sku.get(variant.sku, 0))
            if owner and owner is not found:
                raise BadRow(
                    variant.row,
                    _("The SKU “%(sku)s” belongs to the product “%(name)s”. Change one of the two.")
                    % {"sku": excerpt(variant.sku), "name": excerpt(owner.product.name)},
                )
        return found

    def _namesake(self, record: ProductRecord, edit: ProductEdit | None) -> ProductEdit | None:
        """A product that came in without a SKU takes the one that its row has gained."""
        if edit is None or not record.skus:
            return edit
        unnamed = all(INVENTED_SKU.fullmatch(each.variant.sku) for each in edit.variants)
        alone = len(edit.variants) == 1
        return edit if unnamed and alone and self._claims.take(record, edit) else None

    def _adopts(self, record: ProductRecord, edit: ProductEdit) -> bool:
        """Whether the record is this product under a first or a changed handle."""
        same = {each.variant.sku for each in edit.variants} == set(record.skus)
        return (same or not edit.product.import_key) and self._claims.take(record, edit)
