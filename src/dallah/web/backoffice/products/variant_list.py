"""The variants' rows of the product form, and the edits that they ask for."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from django.http import QueryDict

from dallah.infra.database.rows import values_of
from dallah.shop.catalog.edits import VariantEdit
from dallah.shop.catalog.models import Option, Variant
from dallah.shop.store.models import Store
from dallah.shop.text import localized
from dallah.web.backoffice.products import short_rows
from dallah.web.backoffice.products.combinations import variant_rows
from dallah.web.backoffice.products.variants import (
    ShortVariantForm,
    VariantForm,
    choice_fields_of,
    sale_note,
)


class _Row(NamedTuple):
    prefix: str
    variant: Variant | None
    form: ShortVariantForm | None  # none if it is short and untouched
    state: object = None  # the variant's values before the form filled it in


class VariantList:
    most_full = short_rows.MOST_FULL_ROWS

    def __init__(
        self,
        store: Store,
        data: QueryDict | None,
        stored: Mapping[str, Variant],
        options: Mapping[int, Option],
        pictures: Sequence[tuple[int, str]],
        *,
        regrouped: bool,
        last_recount: int,
        earlier: "VariantList | None" = None,
    ) -> None:
        """With `regrouped`, the stock is being shared or split, so that every row counts.

        `earlier` has validated the same data. Its forms are kept where nothing that they depend on
        has changed, so that the pass under the catalog's lock is short.
        """
        self._store, self._data = store, data
        self._labels = {
            f"choice_{slot}": {v["name"]: localized(v["name"], v["name_en"]) for v in o["values"]}
            for slot, o in options.items()
        }
        self._basis = (values_of(store), self._labels, pictures, regrouped, last_recount)
        reusable = earlier._rows if earlier and earlier._basis == self._basis else {}
        choices = choice_fields_of(options)
        ids = list(stored) if data is None else [data[f"{row}-id"] for row in variant_rows(data)]
        self.unlisted = dict(stored)  # added by someone else since the form was opened
        self._rows: dict[str, _Row] = {}
        for number, variant_id in enumerate(ids or [""]):
            prefix, variant = f"variant-{number}", self.unlisted.pop(str(variant_id), None)
            state = variant and (values_of(variant), variant.quantity)
            if variant and not regrouped and self._needs_no_form(prefix, variant, len(ids)):
                form = None
            elif (known := reusable.get(prefix)) and known.form and known.state == state:
                form = known.form
                if variant:
                    form.instance.product = variant.product
            elif data and variant_id and short_rows.is_short(data, prefix):
                form = ShortVariantForm(store, data, choices, prefix=prefix, instance=variant)
            else:
                form = VariantForm(store, data, choices, pictures, prefix=prefix, instance=variant)
            self._rows[prefix] = _Row(prefix, variant, form, state)
        self.forms = [row.form for row in self._rows.values() if row.form]
        kept = {row.form for row in reusable.values()}
        self.forms_to_validate = [form for form in self.forms if form not in kept]

    def __len__(self) -> int:
        return len(self._rows)

    def shown(self) -> list[ShortVariantForm | short_rows.ShortRow]:
        """Return the rows to draw. A short one is drawn from its form only to show its errors."""
        data, rows = self._data, list[ShortVariantForm | short_rows.ShortRow]()
        for prefix, variant, form, _state in self._rows.values():
            if variant and not form:
                texts = short_rows.stored_texts(variant, self._store.currency)
                note = sale_note(variant, self._store.currency)
                rows.append(short_rows.short_row(prefix, texts, self._labels, note))
            elif data and form and short_rows.is_short(data, prefix) and not form.errors:
                texts = short_rows.submitted_texts(data, prefix) | {"untouched": ""}
                rows.append(short_rows.short_row(prefix, texts, self._labels, form.sale_note))
            elif form:
                rows.append(form)
        return rows

    def in_error(self) -> list[tuple[str, ShortVariantForm]]:
        """Return each form that has errors, with its variant's options as they were submitted."""
        data = self._data or QueryDict()
        return [
            (short_rows.label_of(short_rows.submitted_texts(data, prefix), self._labels), form)
            for prefix, _variant, form, _state in self._rows.values()
            if form and form.errors
        ]

    @property
    def is_outdated(self) -> bool:
        return any(form.is_outdated for form in self.forms if not form.is_removed)

    def as_edits(self, dropped: Collection[int], *, regrouped: bool) -> list[VariantEdit]:
        """`dropped` are the pictures that are leaving the product."""
        edits = []
        for _prefix, variant, form, _state in self._rows.values():
            if form and not form.is_removed:
                edits.append(form.as_edit(regrouped=regrouped))
            elif variant and not form:
                edits.append(VariantEdit(variant))
        for edit in edits:
            if edit.variant.picture_id in dropped:
                edit.variant.picture_id = None
        return edits

    def _needs_no_form(self, prefix: str, variant: Variant, count: int) -> bool:
        if self._data is None:
            return count > short_rows.MOST_FULL_ROWS
        if not short_rows.is_short(self._data, prefix):
            return False
        return short_rows.is_untouched(self._data, prefix, variant, self._labels)
