"""What a submitted form changed, as the merchant reads it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from dallah.shop.accounts.log import Change, Words, in_both
from dallah.shop.money import format_money
from dallah.shop.pricing.quote import percent
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.fields import MoneyField, PercentField, QuantityField
from dallah.web.backoffice.forms.pictures import PictureField
from dallah.web.change_log.values import readable
from dallah.web.change_log.wording import both_ways

# What can hold no buyer's details, on a page that is about buyers.
_IMPERSONAL_KINDS = (MoneyField, PercentField, QuantityField, forms.BooleanField, forms.ChoiceField)
_NEVER_COPIED = {"city", "url"}  # a buyer's, though chosen from a list; may hold a key


def form_changes(form: Form, *, copy_text: bool) -> Iterator[Change]:
    if not form.logged or not form.is_valid():
        return
    for name, field in form.fields.items():
        if field.widget.is_hidden or field.disabled or name not in form.cleaned_data:
            continue
        if isinstance(field, forms.FileField):
            continue
        label, old, new = _label(field), form.initial.get(name), form.cleaned_data[name]
        if isinstance(field.widget, forms.PasswordInput):
            yield from [Change(label)] if new else []
        elif isinstance(field, PictureField):
            yield from [Change(label)] if getattr(new, "pk", None) != old else []
        else:
            was, now = (in_both(partial(_shown, field, value)) for value in (old, new))
            if was == now or not (old or new):
                continue
            if name not in _NEVER_COPIED and (copy_text or isinstance(field, _IMPERSONAL_KINDS)):
                yield Change(label, was if any(was) else None, now)
            else:
                yield Change(label)


def _label(field: forms.Field) -> Words:
    """One made while the form was built has been translated already."""
    label = field.label or ""
    return both_ways(label) if isinstance(label, str) else in_both(lambda: label)


def _shown(field: forms.Field, value: Any) -> str:
    if isinstance(field, MoneyField) and isinstance(value, int):
        return format_money(value, field.currency)
    if isinstance(field, PercentField) and isinstance(value, int):
        return f"{percent(value)}%"
    if isinstance(field, forms.ChoiceField) and value is not None:
        labels = {str(key): label for key, label in field.widget.choices}
        chosen = sorted(map(str, value)) if isinstance(value, list | tuple | set) else [str(value)]
        return _(", ").join(str(labels.get(key, key)) for key in chosen)
    return readable(value)
