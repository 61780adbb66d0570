"""Describes a planned change in words, for the preview."""

from datetime import datetime, timedelta

from babel.dates import format_date
from django.db.models import Model
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from dallah.shop.accounts.log_values import label_of
from dallah.shop.catalog.edits import ProductEdit, VariantEdit
from dallah.shop.catalog.models import Variant
from dallah.shop.import_export.planning import Change
from dallah.shop.import_export.report import Sample
from dallah.shop.money import format_money
from dallah.shop.store.models import current_store

_SALE_FIELDS = ("sale_price", "sale_starts", "sale_ends")
_UNSAID = {
    *("id", "price", "product", "stock", "picture", "choices", "options", "import_key", "status"),
    *_SALE_FIELDS,
}


def sample_of(row: int, change: Change, stored: ProductEdit | None, currency: str) -> Sample:
    edit = change.edit
    details = _differences(edit, stored, currency) if stored else _outline(edit, currency)
    if edit.brand is not None:
        details.append(edit.brand["name"] or _("Brand"))
    if change.paths is not None:
        details += [" › ".join(path) for path in change.paths[:3]]
    if change.hanging and change.hanging.gallery is not None:
        details.append(_("Pictures: %(number)s") % {"number": len(change.hanging.gallery)})
    return Sample(row, edit.product.name, list(dict.fromkeys(details))[:8])


def _outline(edit: ProductEdit, currency: str) -> list[str]:
    variants = [each.variant for each in edit.variants]
    details = [format_money(min(variant.price for variant in variants), currency)]
    if reduced := [variant for variant in variants if variant.sale_price]:
        best = min(reduced, key=lambda variant: (_has_ended(variant), variant.sale_price))
        details.append(_sale(best, currency))
    if not edit.product.is_published:
        details.append(edit.product.get_status_display())
    if len(edit.variants) > 1:
        details.append(_("Variants: %(number)s") % {"number": len(edit.variants)})
    counts = [edit.shared_count, *(each.count for each in edit.variants)]
    if units := [count.quantity for count in counts if count and count.quantity is not None]:
        details.append(_("In stock: %(units)s") % {"units": sum(units)})
    return details


def _differences(edit: ProductEdit, stored: ProductEdit, currency: str) -> list[str]:
    details = []
    before = {each.variant.pk: each for each in stored.variants}
    for each in edit.variants:
        if old := before.get(each.variant.pk):
            details += _of_variant(each, old, edit, currency)
    if added := sum(not each.variant.pk for each in edit.variants):
        details.append(_("New variants: %(number)s") % {"number": added})
    if edit.product.status != stored.product.status:
        details.append(edit.product.get_status_display())
    return details + _labels(edit.product, stored.product)


def _of_variant(each: VariantEdit, old: VariantEdit, edit: ProductEdit, currency: str) -> list[str]:
    details = []
    if each.variant.price != old.variant.price:
        was, now = (format_money(side.variant.price, currency) for side in (old, each))
        details.append(_("Price: from %(old)s to %(new)s") % {"old": was, "new": now})
    if any(getattr(each.variant, name) != getattr(old.variant, name) for name in _SALE_FIELDS):
        if each.variant.sale_price:
            details.append(_sale(each.variant, currency))
        elif old.variant.sale_price:
            details.append(_("The sale price is removed"))
    if count := each.count or edit.shared_count:
        details.append(_stock_change(old.variant.quantity, count.applied_to(old.variant.quantity)))
    return details + _labels(each.variant, old.variant)


def _stock_change(old: int | None, new: int | None) -> str:
    if new is None and not old:
        return _("On sale, and its stock is not counted")
    if new is None:
        return _("Stock: no longer counted (it was %(old)s)") % {"old": old}
    if old is None:
        return _("Stock: %(new)s (not counted until now)") % {"new": new}
    return _("Stock: from %(old)s to %(new)s") % {"old": old, "new": new}


def _sale(variant: Variant, currency: str) -> str:
    facts = {"price": format_money(variant.sale_price or 0, currency)}
    if variant.sale_starts:
        facts["first"] = _day(variant.sale_starts)
    if variant.sale_ends:  # a sale that ends at midnight has had its last day
        facts["last"] = _day(variant.sale_ends - timedelta(seconds=1))
    if _has_ended(variant):
        text = _("The sale at %(price)s ended on %(last)s, so it does not apply")
    elif variant.sale_starts and variant.sale_ends:
        text = _("Sale price: %(price)s, from %(first)s to %(last)s")
    elif variant.sale_starts:
        text = _("Sale price: %(price)s, from %(first)s")
    elif variant.sale_ends:
        text = _("Sale price: %(price)s, until %(last)s")
    else:
        text = _("Sale price: %(price)s")
    return text % facts


def _has_ended(variant: Variant) -> bool:
    return variant.sale_ends is not None and variant.sale_ends <= timezone.now()


def _day(moment: datetime) -> str:
    local = moment.astimezone(current_store().time_zone)
    return format_date(local.date(), "d MMMM y", locale=get_language() or "en")


def _labels(new: Model, old: Model) -> list[str]:
    fields = (f for f in new._meta.concrete_fields if f.name not in _UNSAID)
    changed = (f for f in fields if getattr(new, f.attname) != getattr(old, f.attname))
    return [str(label_of(f"{new._meta.model_name}.{f.name}", f) or f.name) for f in changed]
