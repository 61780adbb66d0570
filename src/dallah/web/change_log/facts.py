"""A product, an order or the settings at one moment, so that two moments can be compared."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from django.db.models import Field, Model, Sum
from django.utils.functional import Promise
from django.utils.translation import gettext as _

from dallah.shop.accounts.log import Change, Words, in_both
from dallah.shop.catalog.models import Product, StockMove, Variant
from dallah.shop.money import format_money
from dallah.shop.orders.models import Order, Status
from dallah.shop.pricing.quote import percent
from dallah.shop.store.models import Store
from dallah.web.change_log.values import readable

_MONEY = {"price", "compare_at", "sale_price", "cod_fee", "cod_max"}


class Fact(NamedTuple):
    """Worded only if it changed, since a product may have thousands."""

    value: object
    label: Callable[[], str]
    show: Callable[[Any], str] = readable
    stock_id: int | None = None


Facts = dict[tuple[int, str], Fact]  # by variant, or 0, and field


def store_facts(store: Store) -> Facts:
    facts = {(0, name): fact for name, fact in _columns(store, store.currency)}
    return facts | {(0, "tax_rate"): Fact(f"{percent(store.tax_rate)}%", lambda: _("VAT rate"))}


def product_facts(product: Product, currency: str) -> Facts:
    facts = {(0, name): fact for name, fact in _columns(product, currency)}
    facts[0, "categories"] = Fact(list(product.categories.order_by("pk")), lambda: _("Categories"))
    gallery = list(product.gallery.order_by("position").values_list("picture_id", flat=True))
    facts[0, "gallery"] = Fact(gallery, lambda: _("Pictures"), _unsaid)
    names = [[o["name"], *(v["name"] for v in o["values"])] for o in product.options]
    facts[0, "options"] = Fact(names, lambda: _("Options"))
    for variant in product.variants.select_related("stock").order_by("position"):
        stock = Fact(variant.quantity, lambda: _("Stock"), stock_id=variant.stock_id)
        for name, fact in (*_columns(variant, currency), ("stock", stock)):
            facts[variant.pk, name] = fact._replace(label=partial(_of_variant, fact, variant))
    return facts


def order_facts(order: Order) -> Facts:
    money = partial(format_money, currency=order.currency)
    buyer = (order.name, order.phone, order.email, order.address_lines, order.note)
    return {
        (0, "status"): Fact(Status(order.status), lambda: _("Status"), _quoted),
        (0, "total"): Fact(order.total, lambda: _("Total"), money),
        (0, "paid"): Fact(order.paid, lambda: _("Amount paid"), money),
        (0, "refunded"): Fact(order.refunded, lambda: _("Amount refunded"), money),
        (0, "carrier"): Fact(order.carrier, lambda: _("Carrier")),
        (0, "tracking"): Fact(order.tracking_number, lambda: _("Tracking number"), _unsaid),
        (0, "buyer"): Fact(buyer, lambda: _("The customer's details"), _unsaid),
    }


def _quoted(status: Status) -> str:
    return _("“%(status)s”") % {"status": status.label}


def last_stock_move() -> int:
    return StockMove.objects.order_by("-pk").values_list("pk", flat=True).first() or 0


def differences(before: Facts, after: Facts, since_move: int) -> Iterator[Change]:
    """`since_move` is where the stock ledger stood at `before`."""
    for key in after | before:
        old, new = before.get(key), after.get(key)
        if old and new and old.value != new.value:
            old = _without_sales(old, new, since_move)
        if old and new and old.value == new.value:
            continue
        present = new or before[key]
        if (old and new) or present.value:
            yield Change(in_both(present.label), _shown(old), _shown(new))


def _without_sales(old: Fact, new: Fact, since_move: int) -> Fact:
    """What was sold while the request ran is not the actor's doing."""
    if not isinstance(old.value, int) or not old.stock_id or old.stock_id != new.stock_id:
        return old
    sales = StockMove.objects.filter(item=old.stock_id, pk__gt=since_move, order_id__isnull=False)
    return old._replace(value=old.value + sales.aggregate(sum=Sum("delta", default=0))["sum"])


def _shown(fact: Fact | None) -> Words | None:
    return in_both(lambda: fact.show(fact.value)) if fact else None


def _unsaid(value: object) -> str:
    return ""


def _of_variant(fact: Fact, variant: Variant) -> str:
    return f"{fact.label()} ({variant.label})" if variant.choices else fact.label()


def _columns(row: Model, currency: str) -> Iterator[tuple[str, Fact]]:
    """Those that have a label, which are the ones that merchants see."""
    for column in row._meta.fields:
        if isinstance(column.verbose_name, Promise) and not column.is_relation:
            label = partial(str, column.verbose_name)
            value = getattr(row, column.name)
            yield column.name, Fact(value, label, partial(_column_value, column, currency))


def _column_value(column: Field[object, object], currency: str, value: object) -> str:
    if column.name in _MONEY and isinstance(value, int):
        return format_money(value, currency)
    return readable(dict(column.flatchoices).get(value, value))
