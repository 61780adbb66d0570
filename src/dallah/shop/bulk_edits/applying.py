"""Carries out a confirmed bulk edit, in transactions short enough to leave room for orders."""

from collections.abc import Mapping
from itertools import accumulate

from dallah.infra.database.batches import Pace
from dallah.infra.database.rows import copy_row, values_among
from dallah.infra.database.writes import update
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.accounts.log_values import Value, bilingual, differing_values
from dallah.shop.bulk_edits.duplicating import copy_of
from dallah.shop.bulk_edits.models import BulkEdit, BulkItem
from dallah.shop.bulk_edits.planning import Outcome, Plan, outcome_now, plan_products
from dallah.shop.catalog.editing import editing_catalog, load_edits, write_products
from dallah.shop.catalog.edits import ProductEdit
from dallah.shop.catalog.models import Category, Product, StockMove
from dallah.shop.catalog.queries import galleries
from dallah.shop.search.index import compact_index


def apply_bulk_edit(edit_id: int) -> None:
    """Change the products that still wait. Any number of runs may do so, even at the same time."""
    running = BulkEdit.objects.filter(pk=edit_id, state=BulkEdit.State.RUNNING)
    if not (edit := running.first()):
        return
    waiting = edit.items.filter(outcome=Outcome.WAITING).order_by("product_id")
    # Products differ in their texts and add-ons too, so aim well below the usual time.
    pace, done = Pace(largest=200, length=0.6), 0
    slug_numbers: dict[str, int] = {}
    while sizes := list(waiting.values_list("variants", flat=True)[: pace.size]):
        count = max(1, sum(total <= pace.size for total in accumulate(sizes)))
        with pace.transaction(sum(sizes[:count])), editing_catalog(savepoint=False) as store:
            if not running.exists():  # it has been stopped
                return
            with log.acting_as(edit.actor):
                _apply(edit, list(waiting[:count]), store.currency, slug_numbers)
        done += count
    running.update(state=BulkEdit.State.DONE)
    if not edit.changes_prices:
        compact_index(done)


def _apply(
    edit: BulkEdit, items: list[BulkItem], currency: str, slug_numbers: dict[str, int]
) -> None:
    found, plans = plan_products(edit, [item.product_id for item in items], currency), {}
    for item in items:
        item.outcome = outcome_now(item, found.get(item.product_id))
        if item.outcome == Outcome.WAITING:
            item.outcome, plans[item.product_id] = Outcome.CHANGED, found[item.product_id]
    update(items, only=["outcome"])
    if plans and edit.action == BulkEdit.Action.DUPLICATE:
        _duplicate(plans, edit.actor, slug_numbers)
    elif plans:
        _change(plans, edit.actor, currency)


def _change(plans: Mapping[int, Plan], actor: str, currency: str) -> None:
    edits = load_edits(plans)
    homes = {
        pk for plan in plans.values() for pk in (*plan.old.category_ids, *plan.new.category_ids)
    }
    named = values_among(Category, "id", homes, "id", "name", "name_en")
    names = {pk: bilingual(name, name_en) for pk, name, name_en in named}
    entries = [
        (_subject(each.product), _set_values(each, plans[pk], names, currency))
        for pk, each in edits.items()
    ]
    write_products(list(edits.values()), actor, StockMove.Reason.ADJUSTMENT)
    log.record_each(Action.SAVED_IN_BULK, entries)


def _set_values(
    edit: ProductEdit, plan: Plan, category_names: Mapping[int, Value], currency: str
) -> list[log.Change]:
    """Give `edit` the planned values, and return the differences for the log."""
    old, new, before = plan.old, plan.new, copy_row(edit.product)
    edit.product.status = new.status
    edit.reindex = new.prices == old.prices
    changes = [log.Change(*each) for each in differing_values(before, edit.product, currency)]
    if new.category_ids != old.category_ids:
        edit.category_ids = new.category_ids
        was, now = ([category_names[pk] for pk in each.category_ids] for each in (old, new))
        changes.append(log.Change("product.categories", was, now))
    for variant in (each.variant for each in edit.variants):
        stored, label = copy_row(variant), " · ".join(variant.choices)
        variant.price, variant.compare_at, variant.sale_price = new.prices[variant.pk]
        name = (label, label) if label else None
        changes += [log.Change(*each, name) for each in differing_values(stored, variant, currency)]
    return changes


def _duplicate(plans: Mapping[int, Plan], actor: str, slug_numbers: dict[str, int]) -> None:
    pictures = galleries(plans)
    copies = [
        copy_of(original, plans[pk].old.category_ids, pictures[pk])
        for pk, original in load_edits(plans).items()
    ]
    write_products(copies, actor, StockMove.Reason.ADJUSTMENT, slug_numbers)
    log.record_each(Action.ADDED_AS_COPY, [(_subject(each.product), []) for each in copies])


def _subject(product: Product) -> log.Subject:
    return log.Subject("product", str(product.pk), (product.name, product.name_en or product.name))
