"""The data classes that describe a product edit, and their validation."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from django.db.models import CharField, Model
from django.utils.translation import gettext as _

from dallah.shop.catalog.addons import tidy_addons
from dallah.shop.catalog.attributes import tidy_attributes, tidy_brand_name, tidy_tags
from dallah.shop.catalog.descriptions import clean_description
from dallah.shop.catalog.models import MAX_STOCK, OptionValue, Product, ProductPicture, Variant
from dallah.shop.refusal import BadInput
from dallah.shop.text import one_line

MAX_OPTIONS = 3
MAX_VARIANTS = 250
MAX_PICTURES = 30
MAX_GRAMS = 10_000_000


class Count(NamedTuple):
    """A new stock quantity. None turns stock tracking off.

    With `seen`, the quantity that the editor was shown, only the difference is applied, so
    a form opened earlier does not undo what has sold since.
    """

    quantity: int | None
    seen: int | None = None

    def applied_to(self, now: int | None) -> int | None:
        """Return the quantity that results where the stock is `now`."""
        if self.quantity is None or self.seen is None or now is None:
            return self.quantity
        return min(max(0, now + self.quantity - self.seen), MAX_STOCK)


@dataclass
class VariantEdit:
    variant: Variant
    count: Count | None = None  # `None` leaves the stock as it is


@dataclass
class ProductEdit:
    """The desired state of a product. A stored variant that is not listed is deleted.

    `None` leaves a part as it is. With `product.shared_stock`, `shared_count` is the stock
    and the variants' counts are ignored.
    """

    product: Product
    variants: list[VariantEdit] = field(default_factory=list)
    shared_count: Count | None = None
    category_ids: list[int] | None = None
    gallery: list[ProductPicture] | None = None  # unsaved, with `picture` and `alt`
    reindex: bool = True  # false only if nothing that search reads has changed
    rewrite: bool = True  # false only if the product's own fields and its brand are as stored
    # The brand by its names. It is added if no brand has either, and an empty name removes it.
    brand: OptionValue | None = None


def tidy_and_check(edit: ProductEdit) -> None:
    """Clean the edit's text in place, or raise `BadInput`. Reads no database."""
    product, variants = edit.product, [each.variant for each in edit.variants]
    tidy_text(product)
    if product.description:
        product.description = clean_description(product.description)
    if product.description_en:
        product.description_en = clean_description(product.description_en, field="description_en")
    if not product.name:
        raise BadInput(_("Give the product a name."), field="name")
    product.tags = tidy_tags(product.tags) if product.tags else []
    product.attributes = tidy_attributes(product.attributes) if product.attributes else []
    edit.brand = edit.brand and tidy_brand_name(edit.brand)
    _check_counts(edit)
    if not variants:
        raise BadInput(_("A product needs at least one variant with a price."))
    for variant in variants:
        tidy_text(variant)
        _check_variant(variant, product)
    for shown in edit.gallery or ():
        tidy_text(shown)
    if product.options or len(variants) > 1 or variants[0].choices:
        _check_choices(product, variants)
    product.addons = tidy_addons(product.addons) if product.addons else []
    for count in [edit.shared_count] + [each.count for each in edit.variants]:
        if count and count.quantity is not None:
            check_quantity(count.quantity)


def tidy_text(row: Model) -> None:
    """Collapse each `CharField` of `row` to one line, and refuse one that is too long."""
    for name, column in _short_texts(type(row)):
        if text := getattr(row, name):
            text = one_line(text)
            if len(text) > (column.max_length or 0):
                raise BadInput(
                    _("“%(field)s” is longer than %(most)s characters. Shorten it.")
                    % {"field": column.verbose_name, "most": column.max_length},
                    field=column.name,
                )
            setattr(row, name, text)


@cache
def _short_texts(model: type[Model]) -> list[tuple[str, CharField[Any, Any]]]:
    columns = model._meta.concrete_fields
    return [(column.attname, column) for column in columns if isinstance(column, CharField)]


def check_quantity(quantity: int) -> None:
    if not 0 <= quantity <= MAX_STOCK:
        raise BadInput(
            _("Stock must be a whole number from 0 to %(most)s.") % {"most": f"{MAX_STOCK:,}"},
            field="stock",
        )


def _check_counts(edit: ProductEdit) -> None:
    if len(edit.variants) > MAX_VARIANTS:
        raise BadInput(_("A product can have %(most)s variants at most.") % {"most": MAX_VARIANTS})
    if len(edit.product.options) > MAX_OPTIONS:
        raise BadInput(_("A product can have %(most)s options at most.") % {"most": MAX_OPTIONS})
    if len(edit.gallery or ()) > MAX_PICTURES:
        raise BadInput(_("A product can have %(most)s pictures at most.") % {"most": MAX_PICTURES})


def _check_variant(variant: Variant, product: Product) -> None:
    if not variant.price and product.is_published:
        raise BadInput(_("A published product needs a price above zero."), field="price")
    if variant.sale_price == 0:
        raise BadInput(_("A sale price must be above zero."), field="sale_price")
    if variant.sale_starts and variant.sale_ends and variant.sale_ends <= variant.sale_starts:
        raise BadInput(_("A sale must end after it starts."), field="sale_ends")
    if not 0 <= variant.grams <= MAX_GRAMS:
        raise BadInput(
            _("The weight must be from 0 to %(most)s grams.") % {"most": f"{MAX_GRAMS:,}"},
            field="grams",
        )


def _check_choices(product: Product, variants: list[Variant]) -> None:
    for option in product.options:
        for named in (option, *option["values"]):
            named["name"], named["name_en"] = one_line(named["name"]), one_line(named["name_en"])
            if not 0 < len(named["name"]) <= 100 or len(named["name_en"]) > 100:
                raise BadInput(_("Each option and each value needs a name of 1 to 100 characters."))
    allowed = [{value["name"] for value in option["values"]} for option in product.options]
    if any(len(a) != len(o["values"]) for a, o in zip(allowed, product.options, strict=True)):
        raise BadInput(_("An option lists the same value twice. Remove one."))
    seen = set()
    for variant in variants:
        variant.choices = [one_line(choice) for choice in variant.choices]
        pairs = zip(variant.choices, allowed, strict=False)
        if len(variant.choices) != len(allowed) or any(c not in names for c, names in pairs):
            raise BadInput(_("Each variant needs one value of each of the product's options."))
        if tuple(variant.choices) in seen:
            raise BadInput(_("Two variants have the same options. Change or remove one."))
        seen.add(tuple(variant.choices))
