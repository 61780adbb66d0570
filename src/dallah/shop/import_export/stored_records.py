"""Describes stored products as records: what an export writes, and what an import compares with."""

from collections import defaultdict
from collections.abc import Callable, Collection
from operator import attrgetter

from dallah.infra.database.rows import models_among, values_among
from dallah.infra.network.public_url import public_url
from dallah.infra.settings import settings
from dallah.shop.catalog.edits import Count, ProductEdit
from dallah.shop.catalog.models import Brand, OptionValue, ProductPicture
from dallah.shop.catalog.queries import memberships_of
from dallah.shop.import_export.baseline import PRODUCT_COLUMNS, VARIANT_COLUMNS
from dallah.shop.import_export.records import Path, ProductRecord, VariantRecord
from dallah.shop.pictures.models import Picture

_product_values, _variant_values = attrgetter(*PRODUCT_COLUMNS), attrgetter(*VARIANT_COLUMNS)


class StoredRecords:
    def __init__(self, edits: Collection[ProductEdit], path_of: Callable[[int], Path]) -> None:
        """Load the categories, pictures and brands of these products."""
        ids, self._path_of = [edit.product.id for edit in edits], path_of
        self.category_ids: defaultdict[int, list[int]] = defaultdict(list)
        for product_id, category_id in sorted(memberships_of(ids)):
            self.category_ids[product_id].append(category_id)
        self._galleries: defaultdict[int, list[ProductPicture]] = defaultdict(list)
        shown = models_among(ProductPicture, "product_id", ids)
        pictures = models_among(Picture, "id", {each.picture_id for each in shown})
        self._pictures = {picture.id: picture for picture in pictures}
        for each in sorted(shown, key=attrgetter("position")):
            if each.picture_id in self._pictures:  # or else it has just been deleted
                self._galleries[each.product_id].append(each)
        brand_ids = {edit.product.brand_id for edit in edits} - {None}
        brands = values_among(Brand, "id", brand_ids, "id", "name", "name_en")
        self._brands = {pk: OptionValue(name=name, name_en=name_en) for pk, name, name_en in brands}
        self._origin = public_url()

    def record_of(self, edit: ProductEdit) -> ProductRecord:
        """The record's variants are in the order of the edit's."""
        product, gallery = edit.product, self._galleries[edit.product.id]
        addresses = {each.picture_id: self._address(each.picture_id) for each in gallery}
        variants = [
            VariantRecord(
                0,
                variant.sku,
                variant.choices,
                variant.price,
                dict(zip(VARIANT_COLUMNS, _variant_values(variant), strict=True)),
                Count(variant.quantity),
                picture_url=addresses.get(variant.picture_id or 0, ""),
            )
            for variant in (each.variant for each in edit.variants)
        ]
        english = {}
        for at, option in enumerate(product.options):
            english[at, ""] = option["name_en"]
            english |= {(at, value["name"]): value["name_en"] for value in option["values"]}
        return ProductRecord(
            0,
            variants,
            slug=product.slug,
            name=product.name,
            columns=dict(zip(PRODUCT_COLUMNS, _product_values(product), strict=True)),
            published=product.is_published,
            options=[option["name"] for option in product.options],
            english=english,
            categories=list(map(self._path_of, self.category_ids[product.id])),
            pictures={addresses[each.picture_id]: each.alt for each in gallery},
            brand=self._brands.get(product.brand_id or 0, OptionValue(name="", name_en="")),
        )

    def _address(self, picture_id: int) -> str:
        """Return a picture's URL, preferring this shop's copy because the old shop will close."""
        picture = self._pictures[picture_id]
        if picture.ready and (settings().public_url or not picture.source_url):
            return f"{self._origin}/media/{picture.sizes[-1][2]}"
        return picture.source_url or f"{self._origin}/media/{picture.digest}"
