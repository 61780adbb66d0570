"""Logs what an import changes in each stored product, from the edits that it has in memory.

New products are only counted, in the import's own entry.
"""

from collections.abc import Sequence
from operator import attrgetter

from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.accounts.log_values import Hidden, Value, bilingual, differing_values
from dallah.shop.catalog.edits import ProductEdit
from dallah.shop.catalog.product_log import listed_values
from dallah.shop.import_export.planning import Change
from dallah.shop.import_export.records import Path

Entry = tuple[log.Subject, list[log.Change]]

_lists_of = attrgetter("tags", "attributes", "options", "addons")


def describe(change: Change, stored: ProductEdit, currency: str) -> Entry:
    """Call it before the change is written. A quantity is logged as the plan saw it."""
    edit, product = change.edit, change.edit.product
    own = differing_values(stored.product, product, currency) if edit.rewrite else ()
    changes = [log.Change(*each) for each in own]
    if _lists_of(product) != _lists_of(stored.product):
        before, after = listed_values(stored.product), listed_values(product)
        changes += log.changes_between(before, after)
        if product.addons != stored.product.addons and before == after:  # such as a price
            changes.append(log.Change("product.addons", Hidden(True), Hidden(True)))
    if edit.brand is not None:
        old = stored.product.brand
        was = bilingual(old.name, old.name_en) if old else None
        now = bilingual(edit.brand["name"], edit.brand["name_en"]) if edit.brand["name"] else None
        changes.append(log.Change("product.brand", was, now))
    if change.paths is not None:
        changes.append(log.Change("product.categories", _names(change.homes), _names(change.paths)))
    if change.hanging:
        changes.append(log.Change("product.gallery", Hidden(True), Hidden(True)))
    subject = log.Subject(
        "product", str(product.id), (product.name, product.name_en or product.name)
    )
    return subject, changes + _of_variants(edit, stored, currency)


def write_entries(entries: Sequence[Entry]) -> None:
    log.record_each(Action.SAVED_BY_IMPORT, entries)


def _names(paths: Sequence[Path]) -> Value:
    return [bilingual(path[-1], "") for path in paths if path]


def _of_variants(edit: ProductEdit, stored: ProductEdit, currency: str) -> list[log.Change]:
    before, changes = {each.variant.id: each.variant for each in stored.variants}, []
    for each in edit.variants:
        variant, old = each.variant, before.get(each.variant.id)
        label = " · ".join(variant.choices)
        name = (label, label) if variant.choices else None
        changes += [log.Change(*found, name) for found in differing_values(old, variant, currency)]
        if count := edit.shared_count if edit.product.shared_stock else each.count:
            was = old.quantity if old else None
            changes.append(log.Change("variant.stock", was, count.applied_to(was), name))
    return changes
