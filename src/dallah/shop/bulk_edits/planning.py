"""Works out what a bulk edit does to each product. The preview and the change both use this."""

from collections import defaultdict
from collections.abc import Collection
from hashlib import blake2b
from typing import NamedTuple

from dallah.infra.database.rows import values_among
from dallah.shop.bulk_edits.models import BulkEdit, BulkItem
from dallah.shop.bulk_edits.prices import Prices, change_prices
from dallah.shop.catalog.models import Category, Product, Variant
from dallah.shop.catalog.queries import memberships_of
from dallah.shop.money import LARGEST_AMOUNT, decimals

Action = BulkEdit.Action
Outcome = BulkItem.Outcome


class Values(NamedTuple):
    """The parts of a product that a bulk edit can change."""

    status: str
    category_ids: list[int]
    prices: dict[int, Prices]  # by variant, in order of id


class Plan(NamedTuple):
    old: Values
    new: Values
    outcome: Outcome  # `WAITING` if there is something to do
    digest: str


def plan_products(edit: BulkEdit, product_ids: Collection[int], currency: str) -> dict[int, Plan]:
    """Plan from what is stored now. A deleted product has no plan."""
    unit = 10 ** decimals(currency)
    is_possible = (
        not edit.changes_categories or Category.objects.filter(pk=edit.category_id or 0).exists()
    )
    plans = {}
    for pk, old in _read_values(product_ids).items():
        new = _changed(edit, old, unit)
        outcome = _outcome(edit, old, new, unit) if is_possible else Outcome.NO_CATEGORY
        plans[pk] = Plan(old, new, outcome, _digest(edit, old))
    return plans


def outcome_now(item: BulkItem, plan: Plan | None) -> Outcome:
    """Return `WAITING` only if the product would still change exactly as it was previewed."""
    if plan is None:
        return Outcome.DELETED
    return plan.outcome if plan.digest == item.digest else Outcome.EDITED


def _read_values(ids: Collection[int]) -> dict[int, Values]:
    homes: defaultdict[int, list[int]] = defaultdict(list)
    for product_id, category_id in sorted(memberships_of(ids)):
        homes[product_id].append(category_id)
    prices: defaultdict[int, dict[int, Prices]] = defaultdict(dict)
    variants = values_among(Variant, "product_id", ids, "id", "product_id", *Prices._fields)
    for pk, product_id, *amounts in sorted(variants):
        prices[product_id][pk] = Prices(*amounts)
    statuses = values_among(Product, "id", ids, "id", "status")
    return {pk: Values(status, homes[pk], prices[pk]) for pk, status in statuses}


def _changed(edit: BulkEdit, old: Values, unit: int) -> Values:
    if edit.changes_prices:
        rate = edit.rate if edit.action == Action.RAISE_PRICES else -edit.rate
        prices = {
            pk: change_prices(its, rate, edit.rounding, unit) for pk, its in old.prices.items()
        }
        return old._replace(prices=prices)
    if edit.changes_categories:
        kept = old.category_ids if edit.action == Action.ADD_TO else []
        return old._replace(category_ids=sorted({*kept, edit.category_id or 0}))
    is_published = edit.action == Action.PUBLISH
    return old._replace(status=Product.Status.PUBLISHED if is_published else Product.Status.DRAFT)


def _outcome(edit: BulkEdit, old: Values, new: Values, unit: int) -> Outcome:
    if new == old and edit.action != Action.DUPLICATE:
        return Outcome.SAME
    if edit.action == Action.PUBLISH and not all(each.price for each in new.prices.values()):
        return Outcome.NO_PRICE
    if any(
        (amount or 0) // unit > LARGEST_AMOUNT for each in new.prices.values() for amount in each
    ):
        return Outcome.TOO_LARGE
    return Outcome.WAITING


def _digest(edit: BulkEdit, old: Values) -> str:
    """Digest only what the edit replaces, so that an edit of any other field is simply kept."""
    replaced: object = None
    if edit.changes_prices:
        replaced = [(pk, *prices) for pk, prices in old.prices.items()]
    elif edit.changes_categories:
        replaced = old.category_ids
    elif edit.action != Action.DUPLICATE:
        replaced = old.status
    return blake2b(repr(replaced).encode(), digest_size=8).hexdigest()
