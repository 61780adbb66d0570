"""The form for editing a record, which never silently undoes someone else's change.

The page carries a digest of each value that it first showed. On a POST, each field's shown,
submitted and stored values are compared (a three-way merge):

- If the user left the field alone, it takes the stored value.
- If only the user changed it, or both made the same change, it keeps the submitted value.
- Otherwise it gets an error that quotes the stored value. Saving again then overwrites that.

The merged values are validated together, as if the user had typed them all.
"""

import html
from contextlib import suppress
from hashlib import blake2b
from typing import Any, TypeVar, cast

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.http import QueryDict
from django.utils.html import format_html, strip_tags
from django.utils.translation import gettext as _

from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.fields import MomentField, MoneyField, RichText
from dallah.web.backoffice.forms.pictures import PictureField
from dallah.web.backoffice.forms.secrets import SecretField

Record = TypeVar("Record", bound=Model)

_CURRENCY = "$"  # its name among the shown values, which no field can have


class ModelForm(Form, forms.ModelForm[Record]):
    """Bind it to a mutable `QueryDict`. It fills in `instance`, and a use case saves that."""

    def __init__(self, store: Store, data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(store, data, **options)
        self.conflicts: dict[str, str] = {}  # the error messages, by field name
        self.unmerged: set[str] = set()  # fields that a subclass reconciles itself

    def shown_input(self) -> str:
        """Return the hidden input that records the stored values behind this page."""
        name = self.add_prefix("shown")
        return format_html('<input type="hidden" name="{}" value="{}">', name, self._shown())

    def full_clean(self) -> None:
        if self.is_bound:
            for name, field in self.fields.items():
                if isinstance(field, PictureField):
                    field.take_upload(self, self.add_prefix(name))
            self._merge()
        super().full_clean()
        for name, message in self.conflicts.items():
            self.add_error(name, message)

    def clean(self) -> None:
        """Unlike Django's, this leaves uniqueness to the use case, which checks it under a lock."""
        columns = {column.name: column for column in self.instance._meta.fields}
        for name in self.cleaned_data.keys() & (self._meta.fields or ()):
            field = self.fields[name]
            # These widgets drop seconds and markup, which an untouched field must not lose.
            is_lossy = isinstance(field, MomentField) or isinstance(field.widget, RichText)
            if is_lossy and self._submitted(name) == self._stored(name):
                self.cleaned_data[name] = self[name].initial
            elif self.cleaned_data[name] is None and not columns[name].null:
                self.cleaned_data[name] = columns[name].get_default()

    def set_data(self, name: str, *values: object) -> None:
        """Replace what was submitted for a field."""
        texts = ["" if value is None else str(value) for value in values]
        cast(QueryDict, self.data).setlist(self.add_prefix(name), texts)

    def stored_texts(self) -> dict[str, list[str]]:
        """Return what a browser would send for each merged field, if the user left it alone."""
        return {name: self._stored(name) for name in self._merged_fields()}

    def _merge(self) -> None:
        shown = parse_digests(self.data.get(self.add_prefix("shown"), ""))
        for name in self._merged_fields():
            stored, submitted = self._stored(name), self._submitted(name)
            if self.instance._state.adding or shown.get(name) in (None, digest(stored)):
                continue
            if isinstance(self.fields[name], SecretField) and not submitted:
                continue  # an empty one keeps whatever is stored
            if shown[name] == digest(submitted):
                self.set_data(name, *stored)
            elif not self._agrees(name):
                self.conflicts[name] = conflict_message(self._describe_stored(name))
        if shown.get(_CURRENCY, self.store.currency) != self.store.currency:
            message = _("The currency has just changed. Check the amounts and save again.")
            amounts = [name for name, field in self.fields.items() if isinstance(field, MoneyField)]
            self.conflicts |= dict.fromkeys(amounts[:1], message)
        self.set_data("shown", self._shown())  # the data is now based on what is stored

    def _merged_fields(self) -> list[str]:
        fields = [each for each in self.visible_fields() if not each.field.disabled]
        return [each.name for each in fields if each.name not in self.unmerged]

    def _shown(self) -> str:
        return format_shown(self.stored_texts(), self.store.currency)

    def _stored(self, name: str) -> list[str]:
        field = self.fields[name]
        return _as_submitted(field.widget, field.prepare_value(self[name].initial))

    def _submitted(self, name: str) -> list[str]:
        return _as_submitted(self.fields[name].widget, self[name].data)

    def _agrees(self, name: str) -> bool:
        """Return whether the user typed the stored value, in any spelling: 60 is 60.00."""
        with suppress(ValidationError):
            if self.fields[name].to_python(self[name].data) == self[name].initial:
                return True
        return self._submitted(name) == self._stored(name)

    def _describe_stored(self, name: str) -> str:
        field, values = self.fields[name], self._stored(name)
        if isinstance(field, forms.ChoiceField):
            labels = {str(value): str(label) for value, label in field.widget.choices}
            return _(", ").join(labels.get(value, value) for value in values)
        if not values:
            return ""
        if isinstance(field, SecretField):
            return "••••••••"
        if isinstance(field, PictureField):
            return _("another picture")
        if isinstance(field.widget, RichText):
            return html.unescape(strip_tags(values[0].replace("><", "> <")))
        return values[0].replace("T", " ") if isinstance(field, MomentField) else values[0]


def _as_submitted(widget: forms.Widget, value: Any) -> list[str]:
    """Return the texts that a browser sends for `value`, in a form that can be compared."""
    if isinstance(widget, forms.CheckboxInput):
        return ["on"] if value else []
    formatted: Any = widget.format_value(value) or []
    texts = formatted if isinstance(formatted, list) else [str(formatted)]
    return sorted("\n".join(text.strip().splitlines()) for text in texts if text.strip())


def conflict_message(stored: object) -> str:
    if stored in ("", None):
        change = _("Someone else emptied this while you were editing.")
    else:
        change = _("Someone else changed this to “%(value)s” while you were editing.")
        change %= {"value": f"\u2068{stored}\u2069"}
    return change + " " + _("Save again to replace that with what you typed.")


def digest(value: object) -> str:
    return blake2b(repr(value).encode(), digest_size=6).hexdigest()


def format_shown(texts: dict[str, list[str]], currency: str) -> str:
    digests = {name: digest(each) for name, each in texts.items()}
    return format_digests(digests | {_CURRENCY: currency})


def format_digests(digests: dict[str, str]) -> str:
    return " ".join(f"{key}:{value}" for key, value in digests.items())


def parse_digests(text: str) -> dict[str, str]:
    return dict(entry.partition(":")[::2] for entry in text.split())
