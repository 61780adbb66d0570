"""Logging a saved product, with the old and new values of its fields and of its variants'."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from dallah.infra.database.rows import models_among, set_related, values_of
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.accounts.log_values import Hidden, Value, bilingual, field_values, money, name_of
from dallah.shop.catalog.addons import Addon, AddonKind
from dallah.shop.catalog.models import Product, StockItem, Variant
from dallah.shop.catalog.queries import lock_stock


class _Part(NamedTuple):
    """A product's own row, or one of its variants or add-ons.

    Its logged values and its name are worked out only if its `state` changes.
    """

    state: object
    values: Callable[[], dict[str, Value | Hidden]]
    name: Callable[[], tuple[str, str] | None] = lambda: None


_Parts = dict[int | str | None, _Part]


@contextmanager
def logging_products(products: Sequence[Product], currency: str) -> Iterator[None]:
    """Log each of `products`, which are saved inside. The caller holds the catalog's lock."""
    if not log.current_actor():
        yield
        return
    # With the stock locked, a sale made meanwhile cannot be put down to the editor.
    counted = Variant.objects.filter(product_id__in=[p.pk for p in products if p.pk])
    lock_stock(set(counted.exclude(stock=None).values_list("stock_id", flat=True)))
    originals = [_read_parts(product.pk, currency) if product.pk else {} for product in products]
    yield
    for product, before in zip(products, originals, strict=True):
        changes = _changes(before, _read_parts(product.pk, currency))
        action = Action.SAVED if before else Action.ADDED
        log.record(action, product, islice(changes, log.MOST_CHANGES))


def _changes(before: _Parts, after: _Parts) -> Iterator[log.Change]:
    for key in before | after:
        old, new = before.get(key), after.get(key)
        if old and new and old.state == new.state:
            continue
        was, now = (part.values() if part else {} for part in (old, new))
        if (part := new or old) and (changes := log.changes_between(was, now)):
            name = part.name()
            yield from (change._replace(variant=name) for change in changes)


def log_stock_change(variant: Variant, old: int, new: int) -> None:
    before, after = {"variant.stock": old}, {"variant.stock": new}
    log.record(Action.SAVED, variant.product, log.changes_between(before, after, _name(variant)))


def listed_values(product: Product) -> dict[str, Value | Hidden]:
    """Return the names in each of the lists that a product keeps as JSON."""
    options = [named for option in product.options for named in (option, *option["values"])]
    return {
        "product.addons": [bilingual(each["name"], each["name_en"]) for each in product.addons],
        "product.options": [bilingual(each["name"], each["name_en"]) for each in options],
        "product.tags": [bilingual(each["name"], each["name_en"]) for each in product.tags],
        "product.attributes": [
            bilingual(each["name"], each["name_en"])
            for attribute in product.attributes
            for each in (attribute, *attribute["values"])
        ],
    }


def _read_parts(product_id: int, currency: str) -> _Parts:
    """Return the stored product under `None`, its variants by id and its add-ons by name."""
    product = Product.objects.get(pk=product_id)
    categories = product.categories.order_by("pk")
    gallery = product.gallery.order_by("position").values_list("picture_id", "alt")
    values: dict[str, Value | Hidden] = {
        **field_values(product, currency),
        "product.categories": [bilingual(each.name, each.name_en) for each in categories],
        "product.gallery": Hidden(list(gallery)),
        **listed_values(product),
    }
    parts: _Parts = {None: _Part(values, values.copy)}
    variants = models_among(Variant, "product_id", [product_id])
    items = {
        item.pk: item for item in models_among(StockItem, "id", {v.stock_id for v in variants})
    }
    for variant in sorted(variants, key=attrgetter("position")):
        set_related(variant, product=product, stock=items.get(variant.stock_id or 0))
        parts[variant.pk] = _variant_part(variant, currency)
    parts |= {addon["name"]: _addon_part(addon, currency) for addon in product.addons}
    return parts


def _variant_part(variant: Variant, currency: str) -> _Part:
    return _Part(
        (values_of(variant), variant.quantity),
        lambda: {**field_values(variant, currency), "variant.stock": variant.quantity},
        lambda: _name(variant),
    )


def _addon_part(addon: Addon, currency: str) -> _Part:
    name = addon["name"], addon["name_en"]
    return _Part(addon, lambda: _addon_values(addon, currency), lambda: name)


def _addon_values(addon: Addon, currency: str) -> dict[str, Value | Hidden]:
    return {
        "addon.kind": bilingual(*name_of(AddonKind(addon["kind"]))),
        "addon.required": addon["required"],
        "addon.price": money(addon["price"], currency) if addon["price"] else None,
        "addon.max_length": addon["max_length"] or None,
        "addon.choices": [
            [bilingual(each["name"], each["name_en"]), money(each["price"], currency)]
            for each in addon["choices"]
        ],
    }


def _name(variant: Variant) -> tuple[str, str] | None:
    return name_of(variant) if variant.choices else None
