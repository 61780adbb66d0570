"""Prices a cart, and finds what has changed in the catalog since its items were added."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.shop.cart.drafts import draft_of
from dallah.shop.cart.models import CartLine
from dallah.shop.cart.queries import cart_with_pictures
from dallah.shop.catalog.chosen_addons import InvalidAddons, choose_addons
from dallah.shop.catalog.line_items import LineItem, units_by_variant
from dallah.shop.catalog.models import Variant
from dallah.shop.catalog.quantity_limits import QuantityLimit, check_line_quantity
from dallah.shop.catalog.stock import OutOfStock
from dallah.shop.money import format_money
from dallah.shop.pictures.models import Picture
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.pricing.queries import active_rates
from dallah.shop.pricing.quote import Quote, QuoteLine, quote
from dallah.shop.pricing.shipping import free_delivery_threshold, sure_rate
from dallah.shop.store.models import Store
from dallah.shop.text import localized


@dataclass(frozen=True)
class LineProblem:
    message: str
    allowed: int  # the quantity that could be ordered


@dataclass(frozen=True)
class CartContents:
    """Each of its collections names a line by its `key`."""

    token: str  # empty when there is no cart
    quote: Quote
    problems: dict[int, LineProblem]  # why the line cannot be ordered as it is
    old_prices: dict[int, int]  # its unit price when added, if the variant's has changed since
    addon_changes: dict[int, list[str]]  # a sentence for each add-on whose price has changed
    withdrawn: dict[int, str]  # the names of lines that are no longer sold, and not in the quote
    coupon: str  # the code that the cart holds; `summary.with_own_coupon` applies it
    draft: dict[str, str]
    free_above: int | None  # the value of goods from which delivery is free to every city
    pictures: dict[int, Picture | None]  # by variant id

    @property
    def withdrawn_notice(self) -> str:
        if not self.withdrawn:
            return ""
        named = _("“%(name)s” is no longer on sale, so we took it out of your order.")
        # A cart that an earlier release filled has no names.
        unnamed = _("We took out what is no longer on sale.")
        names = dict.fromkeys(self.withdrawn.values())
        return " ".join(named % {"name": name} if name else unnamed for name in names)

    @property
    def count(self) -> int:
        return sum(line.quantity for line in self.quote.lines)

    @property
    def items(self) -> list[LineItem]:
        return self.quote.items

    def units_of(self, variant: Variant) -> int:
        return units_by_variant(self.items)[variant.pk]


def cart_contents(
    token: str, store: Store, rates: list[ShippingRate] | None = None
) -> CartContents:
    """Load and price a cart. Pass `rates` if they are already loaded, to save a query."""
    cart, stored, pictures = cart_with_pictures(token)
    items, outdated = [], {}
    for item in stored:
        try:
            items.append(with_current_addons(item))
        except InvalidAddons as refusal:
            items.append(item)  # it stays as the shopper chose it, until the shopper removes it
            outdated[item.key] = LineProblem(str(refusal), 0)
    if rates is None:
        rates = active_rates() if items else []
    draft = draft_of(cart)
    country = _destination(draft, rates, store)
    rate = sure_rate(rates, country)
    priced = quote(items, store, timezone.now(), rate=rate, destination=country)
    added = {line.key: line for line in cart.read_lines()}
    pairs = [(added.pop(line.key), line) for line in priced.lines]
    return CartContents(
        token=cart.token,
        quote=priced,
        problems=outdated | _shortages([each for each in items if each.key not in outdated], store),
        old_prices={
            old.key: old.price + sum(each.price for each in old.addons)
            for old, new in pairs
            if old.price != new.listed_variant_price
        },
        addon_changes={
            old.key: _describe_addon_changes(old, new, store.currency)
            for old, new in pairs
            if old.addons != new.listed_addons
        },
        withdrawn={
            key: localized(*cart.names.get(str(line.variant_id), ("", "")))
            for key, line in added.items()
        },
        coupon=cart.coupon,
        draft=draft,
        free_above=free_delivery_threshold(rates, country),
        pictures=pictures,
    )


def _destination(draft: dict[str, str], rates: Sequence[ShippingRate], store: Store) -> str:
    """Return the country that the shopper last chose at the checkout, or else its first."""
    served = {rate.country_code for rate in rates} or {store.country_code}
    likely = (draft.get("country_code", ""), store.country_code)
    return next((code for code in likely if code in served), min(served))


def with_current_addons(item: LineItem) -> LineItem:
    """Return a cart's item with today's prices for its add-ons, or raise `InvalidAddons`."""
    try:
        requests = [each.request for each in item.addons]
        return item._replace(addons=choose_addons(item.variant.product.addons, requests))
    except InvalidAddons as refusal:
        advice = _("Remove “%(name)s” from your cart, and add it again with your new choice.")
        advice %= {"name": item.variant.full_label}
        raise InvalidAddons(f"{refusal} {advice}", refusal.addon) from None


def _describe_addon_changes(old: CartLine, new: QuoteLine, currency: str) -> list[str]:
    before = {each.request: each.price for each in old.addons}
    return [
        _("The price of “%(name)s” has changed from %(old)s to %(new)s.")
        % {
            "name": each.label,
            "old": format_money(before[each.request], currency),
            "new": format_money(each.price, currency),
        }
        for each in new.listed_addons
        if each.price != before[each.request]
    ]


def _shortages(items: Sequence[LineItem], store: Store) -> dict[int, LineProblem]:
    """Find lines that cannot be ordered. This is advisory: placing the order checks again."""
    problems = {}
    left: dict[int, int] = {}  # by stock item
    taken: Counter[int] = Counter()  # by variant, in the lines before this one
    for item in items:
        variant, quantity = item.variant, item.quantity
        available = (
            left.get(variant.stock.pk, variant.stock.quantity) if variant.stock else quantity
        )
        allowed = min(quantity, available, store.max_quantity - taken[variant.pk])
        try:
            if quantity > available:
                raise OutOfStock(variant, available)
            check_line_quantity(variant, taken[variant.pk] + quantity, store)
        except (OutOfStock, QuantityLimit) as refusal:
            problems[item.key] = LineProblem(str(refusal), allowed)
        taken[variant.pk] += allowed
        if variant.stock:
            left[variant.stock.pk] = available - allowed
    return problems
