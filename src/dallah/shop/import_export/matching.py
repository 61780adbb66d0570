"""Matches each imported record to an existing product."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter

from django.utils.translation import gettext as _

from dallah.shop.catalog.editing import load_edits
from dallah.shop.catalog.edits import ProductEdit
from dallah.shop.catalog.models import Product
from dallah.shop.catalog.slugs import slugify
from dallah.shop.import_export import queries
from dallah.shop.import_export.parsing import INVENTED_SKU, ParsedFile
from dallah.shop.import_export.records import BadRow, ProductRecord, excerpt, name_key

Hit = tuple[int, object]  # a product's id, and when it was last saved

_NUMBERED = ("woo:", "salla:")  # keys that another shop of the same kind also uses
_MOST_NAMESAKES = 20
_sku = attrgetter("sku")


def _key(record: ProductRecord) -> str:
    return record.key or name_key(record.name)


def _slugs(record: ProductRecord) -> list[str]:
    """Return the slugs to look up for a record that no SKU identifies."""
    if record.exact and record.slug:
        return [record.slug]
    if record.skus:
        return []
    return [slugify(record.slug or record.name)]


def _namesakes(names: set[str]) -> dict[str, list[int]]:
    """Find products by exact name, in one pass over the catalog, as names have no index."""
    found: dict[str, list[int]] = {}
    if names:
        for pk, name in Product.objects.order_by("pk").values_list("pk", "name").iterator():
            if name in names and len(ids := found.setdefault(name, [])) < _MOST_NAMESAKES:
                ids.append(pk)
    return found


class Candidates:
    """The existing products that a batch of records may match."""

    def __init__(self, records: Sequence[ProductRecord], claims: "Claims") -> None:
        self.by_key: defaultdict[str, list[Hit]] = defaultdict(list)
        keys: Iterable[str] = [record.key for record in records if record.key]
        if not all(record.key for record in records) and queries.has_name_keys():
            keys = map(_key, records)
        for key, pk, saved in sorted(queries.candidates_by_key(keys)):
            self.by_key[key].append((pk, saved))
        skus = [each.sku for record in records for each in record.variants if each.sku]
        self.by_sku: dict[str, Hit] = {row[0]: row[1:] for row in queries.candidates_by_sku(skus)}
        unnumbered = [each for each in records if each.exact or not any(map(_sku, each.variants))]
        slugs = [slug for record in unnumbered for slug in _slugs(record)]
        self.by_slug: dict[str, Hit] = {
            row[0]: row[1:] for row in queries.candidates_by_slug(slugs)
        }
        exported = [record.baseline.product_id for record in records if record.baseline]
        self.by_id: dict[int, Hit] = {
            row[1]: row[1:] for row in queries.candidates_with_names(exported)
        }
        self.by_name: defaultdict[str, list[Hit]] = defaultdict(list)
        names = {record.name for record in unnumbered if not record.slug and not record.skus}
        ids = [pk for name in names for pk in claims.namesakes.get(name, ())]
        for name, pk, saved in queries.candidates_with_names(ids):
            self.by_name[name].append((pk, saved))
        self.is_empty = not any((self.by_key, self.by_sku, self.by_slug, self.by_id, self.by_name))

    def keyed(self, record: ProductRecord) -> Sequence[Hit]:
        return self.by_key.get(_key(record), ()) if self.by_key else ()

    def named(self, record: ProductRecord) -> list[Hit]:
        """Return the products that match the record's slug or name."""
        hits = [hit for slug in _slugs(record) if (hit := self.by_slug.get(slug))]
        if not record.slug and not record.skus:
            hits += self.by_name.get(record.name, ())
        return list(dict(hits).items())

    def of(self, record: ProductRecord) -> set[Hit]:
        """Return all of a record's candidates. Its plan stays valid while these are unchanged."""
        if self.is_empty:
            return set()
        hits = set(self.keyed(record))
        hits.update(filter(None, map(self.by_sku.get, record.skus)))
        hits.update(self.named(record) if self.by_slug or self.by_name else ())
        if record.baseline and (hit := self.by_id.get(record.baseline.product_id)):
            hits.add(hit)
        return hits


class Claims:
    """Keeps two of a file's records from both becoming the same stored product."""

    def __init__(self, reading: ParsedFile) -> None:
        self._keys, self.skus = reading.keys, reading.skus
        self.namesakes = _namesakes(reading.bare_names)
        self._rows: dict[int, int] = {}

    def take(self, record: ProductRecord, edit: ProductEdit) -> bool:
        if self._keys.get(edit.product.import_key, record.row) != record.row:
            return False
        return self._rows.setdefault(edit.product.pk, record.row) == record.row


class Matches:
    def __init__(self, records: Sequence[ProductRecord], claims: Claims) -> None:
        self._claims = claims
        self.candidates = found = Candidates(records, claims)
        hits = [*found.by_sku.values(), *found.by_slug.values(), *found.by_id.values()]
        hits += [hit for each in (*found.by_key.values(), *found.by_name.values()) for hit in each]
        self.edits = load_edits({pk for pk, _saved in hits}) if hits else {}

    def find(self, record: ProductRecord) -> ProductEdit | None:
        if not self.edits:
            return None
        if record.baseline:
            return self._with_own_skus(record, self.edits[record.baseline.product_id])
        owners = self._loaded([self.candidates.by_sku.get(sku) for sku in record.skus])
        keyed = self._loaded(self.candidates.keyed(record))
        if not record.key:
            return owners[0] if owners else self._namesake(record, keyed)
        if record.exact:
            keyed += self._loaded([self.candidates.by_slug.get(record.slug)])
        found = (
            next((edit for edit in keyed if any(edit is owner for owner in owners)), None)
            or next((edit for edit in keyed if not _is_stranger(record, edit)), None)
            or next((edit for edit in owners if self._adopts(record, edit)), None)
            or self._by_name(record)
        )
        return self._with_own_skus(record, found)

    def _with_own_skus(
        self, record: ProductRecord, found: ProductEdit | None
    ) -> ProductEdit | None:
        """Return `found`, unless one of the record's SKUs is another product's."""
        for variant in record.variants:
            for owner in self._loaded([self.candidates.by_sku.get(variant.sku)]):
                if owner is not found:
                    reason = _(
                        "The SKU “%(sku)s” belongs to the product “%(name)s”. "
                        "Change one of the two."
                    )
                    facts = {"sku": excerpt(variant.sku), "name": excerpt(owner.product.name)}
                    raise BadRow(variant.row, reason % facts)
        return found

    def _loaded(self, hits: Sequence[Hit | None]) -> list[ProductEdit]:
        return [self.edits[hit[0]] for hit in hits if hit and hit[0] in self.edits]

    def _namesake(self, record: ProductRecord, keyed: list[ProductEdit]) -> ProductEdit | None:
        """A product that came in without a SKU takes the one that its row has gained."""
        if not keyed or not record.skus:
            return keyed[0] if keyed else self._by_name(record)
        if record.was_repeat:
            return None
        edit = keyed[0]
        unnamed = len(edit.variants) == 1 and INVENTED_SKU.fullmatch(edit.variants[0].variant.sku)
        if not unnamed or edit.variants[0].variant.sku in self._claims.skus:
            return None
        return edit if self._claims.take(record, edit) else None

    def _by_name(self, record: ProductRecord) -> ProductEdit | None:
        """Match a record without SKUs to a product that was created some other way."""
        kind = record.key.partition(":")[0] + ":"
        named = [
            edit
            for edit in self._loaded(self.candidates.named(record))
            if edit.product.name == record.name
            and not (kind in _NUMBERED and edit.product.import_key.startswith(kind))
            and not any(each.variant.sku in self._claims.skus for each in edit.variants)
        ]
        if record.slug:
            named = [edit for edit in named if edit.product.slug == slugify(record.slug)]
        if len(named) > 1 and not record.key:
            reason = _("Several products in the shop are called “%(name)s”. Give the row a SKU.")
            raise BadRow(record.row, reason % {"name": excerpt(record.name)})
        return next((edit for edit in named if self._claims.take(record, edit)), None)

    def _adopts(self, record: ProductRecord, edit: ProductEdit) -> bool:
        """Whether the record is this product under a first or a changed handle."""
        same = {each.variant.sku for each in edit.variants} == set(record.skus)
        unkeyed = edit.product.import_key.partition(":")[0] in ("", "name", "dallah")
        fitting = same or (unkeyed and not record.exact) or edit.product.name == record.name
        return fitting and self._claims.take(record, edit)


def _is_stranger(record: ProductRecord, edit: ProductEdit) -> bool:
    """True if only the old shop's id matches: the product has another name and other SKUs."""
    return (
        record.key.startswith(_NUMBERED)
        and record.name not in ("", edit.product.name)
        and bool(record.skus)
        and not all(INVENTED_SKU.fullmatch(each.variant.sku) for each in edit.variants)
    )
