"""The product form: the product's own fields, and subforms for options, variants and pictures."""

from itertools import zip_longest
from typing import Any

from django import forms
from django.http import Http404, QueryDict
from django.utils.translation import gettext_lazy as _

from dallah.shop.catalog.categories import Tree
from dallah.shop.catalog.editing import load_edits
from dallah.shop.catalog.edits import MAX_OPTIONS, MAX_VARIANTS, ProductEdit, VariantEdit
from dallah.shop.catalog.models import MAX_STOCK, Option, OptionValue, Product, Variant
from dallah.shop.catalog.vat import set_vat
from dallah.shop.refusal import BadInput, Conflict, Refusal
from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.brands import brand_field
from dallah.web.backoffice.forms.categories import CategoryChecklist, category_choices
from dallah.web.backoffice.forms.editing import ModelForm
from dallah.web.backoffice.forms.fields import QuantityField, RichText, lines
from dallah.web.backoffice.products import combinations, short_rows, stock
from dallah.web.backoffice.products.attributes import AttributesForm
from dallah.web.backoffice.products.gallery import Gallery
from dallah.web.backoffice.products.options import OptionForm, option_initial, value_names
from dallah.web.backoffice.products.variant_list import VariantList
from dallah.web.backoffice.products.vat import VatField

_SEO_FIELDS = ("seo_title", "seo_description", "seo_title_en", "seo_description_en")
_VARIANTS_CHANGED = _(
    "Someone changed this product's variants while you were editing. "
    "Open the product again to see them, then repeat your change."
)


class ProductForm(AttributesForm):
    brand = brand_field(
        label=_("Brand"), required=False, help_text=_("Choose one, or write a new one.")
    )
    categories = forms.TypedMultipleChoiceField(
        label=_("Categories"), required=False, coerce=int, widget=CategoryChecklist
    )
    shared_quantity = QuantityField(
        label=_("Shared stock"), required=False, help_text=_("Leave it empty not to count it.")
    )
    shared_seen = QuantityField(
        required=False, most=MAX_STOCK * MAX_VARIANTS, widget=forms.HiddenInput
    )
    last_recount = QuantityField(required=False, most=2**63 - 1, widget=forms.HiddenInput)

    class Meta:
        model = Product
        fields = [
            *("name", "name_en", "summary", "summary_en", "description", "description_en"),
            *("slug", "status", "featured", "shared_stock"),
            *_SEO_FIELDS,
        ]
        widgets = {
            **{name: RichText({"rows": 6}) for name in ("description", "description_en")},
            **{name: lines(3) for name in ("seo_description", "seo_description_en")},
        }
        help_texts = {
            "slug": _("Leave it empty to use the name."),
            "status": _("Customers do not see a draft."),
            "seo_title": _("Leave it empty to use the name."),
            "seo_description": _("Leave it empty to use the start of the description."),
        }

    def __init__(
        self,
        store: Store,
        data: QueryDict | None = None,
        *,
        earlier: "ProductForm | None" = None,
        **options: Any,
    ) -> None:
        """Make it outside any transaction if it has files: it stores the uploads.

        `earlier` is a form that has validated the same data.
        """
        super().__init__(store, data, **options)
        self.set_choices("categories", category_choices(Tree()))
        self.fields["vat"] = VatField(store, self.instance)
        self.initial["brand"] = self.instance.brand.name if self.instance.brand else ""
        self.unmerged = {"shared_quantity"}
        # There are new rows or fields to look over, so this submit saves nothing.
        self.is_preview = bool(data and data.get("open"))
        self._stored_variants = self._load_variants()
        self.gallery = Gallery(store, self.instance, data, self.files.getlist("pictures"))
        self.options: dict[int, Option] = dict(enumerate(self.instance.options))
        self.option_forms = [
            OptionForm(store, data, prefix=f"option-{slot}") for slot in range(MAX_OPTIONS)
        ]
        if data is None:
            for slot, option in self.options.items():
                self.option_forms[slot].initial = option_initial(option)
        else:
            short_rows.unpack_rows(data)
            self._read_options(data)
            self._open_rows(data, data.get("open", ""))
        self.variants: VariantList = VariantList(
            store,
            data,
            self._stored_variants,
            self.options,
            self._picture_choices(),
            regrouped=self.is_bound and self["shared_stock"].data != self.instance.shared_stock,
            last_recount=self.initial.get("last_recount", 0),
            earlier=earlier.variants if earlier else None,
        )

    @property
    def is_simple(self) -> bool:
        return not self.options and len(self.variants) == len(self.variants.forms) == 1

    @property
    def seo_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in _SEO_FIELDS]

    @property
    def has_errors_in_seo(self) -> bool:
        return any(field.errors for field in self.seo_fields)

    def is_valid(self) -> bool:
        return super().is_valid() and not self.is_preview

    def full_clean(self) -> None:
        if self.is_bound and self.instance.pk:
            self._merge_counts()
        was_ticked = self["shared_stock"].data
        super().full_clean()
        if self["shared_stock"].data != was_ticked:  # so the counts typed are the wrong kind
            self.add_error(None, _VARIANTS_CHANGED)
        if self.is_preview:  # too early to complain of what is not filled in yet
            merging: list[ModelForm[Any]] = [self, *self.variants.forms]
            for form in merging:
                for name in form.errors.keys() - form.conflicts.keys():
                    del form.errors[name]
        if self.subforms_in_error() or self.gallery.refusals:
            self.add_error(None, _("Correct what is marked below, then try again."))

    def subforms_in_error(self) -> list[tuple[str, Form]]:
        # A list and not a generator: every row merges when it is validated.
        return [
            *((form["name"].value() or "", form) for form in self.option_forms if form.errors),
            *self.variants.in_error(),
            *(
                (_("Picture %(number)s") % {"number": number}, form)
                for number, form in enumerate(self.gallery.rows, start=1)
                if form.errors
            ),
        ]

    def refuse(self, refusal: Refusal) -> None:
        rows = self.variants.forms
        if len(self.variants) == 1 and rows and refusal.field in rows[0].fields:
            rows[0].refuse(refusal)
            self.add_error(None, _("Correct what is marked below, then try again."))
        else:
            super().refuse(refusal)

    def as_edit(self) -> ProductEdit:
        """Return the change that this valid form asks for. Hold the catalog's lock."""
        product, typed = self.instance, self.cleaned_data
        if self.variants.is_outdated:
            raise Conflict(str(_VARIANTS_CHANGED))
        regrouped = product.shared_stock != self.initial["shared_stock"]
        stored_options = product.options
        laid = (
            form.laid_over(each) for form, each in zip_longest(self.option_forms, stored_options)
        )
        product.options = [option for option in laid if option]
        gallery = self.gallery.laid_over(product)
        variants = self.variants.as_edits(self.gallery.dropped(gallery), regrouped=regrouped)
        for variant in self.variants.unlisted.values():
            _keep_values(variant, stored_options, product.options)
            variants.append(VariantEdit(variant))
        count = stock.count_of(typed["shared_quantity"], typed["shared_seen"], regrouped=regrouped)
        set_vat(product, typed["vat"])
        self.set_tags_and_attributes()
        brand = OptionValue(name=typed["brand"], name_en="")
        return ProductEdit(product, variants, count, typed["categories"], gallery, brand=brand)

    def _load_variants(self) -> dict[str, Variant]:
        """Return the stored variants by their ids as text, and note their stock in `initial`."""
        if not (product := self.instance).pk:
            return {}
        # The ledger is read first, so that a count made in between is a conflict and is not missed.
        self.initial["last_recount"] = stock.last_recount(product.pk)
        if (stored := load_edits([product.pk]).get(product.pk)) is None:
            raise Http404
        variants = {str(each.variant.pk): each.variant for each in stored.variants}
        for variant in variants.values():
            variant.product = product
        total = stock.total_stock(variants.values())
        self.initial["shared_quantity"] = self.initial["shared_seen"] = total
        self.initial["categories"] = list(product.categories.values_list("pk", flat=True))
        return variants

    def _merge_counts(self) -> None:
        latest = self.initial["last_recount"]
        try:
            seen = self.fields["last_recount"].to_python(self["last_recount"].data) or 0
        except forms.ValidationError:
            return
        units = stock.recounted_units(self.instance.pk, seen, latest)
        total = self.initial["shared_quantity"]
        stock.merge_count(self, "shared_quantity", "shared_seen", total, sum(units.values()))
        for row in self.variants.forms_to_validate:
            if row.instance.pk and not self.initial["shared_stock"]:
                recounted = units.get(row.instance.stock_id or 0, 0)
                stock.merge_count(row, "stock", "seen", row.instance.quantity, recounted)
        self.set_data("last_recount", latest)

    def _read_options(self, data: QueryDict) -> None:
        stored = dict(self.options)
        for slot, form in enumerate(self.option_forms):
            # While an option is in error, the rows go on showing its stored values.
            if form.is_valid():
                self.options.pop(slot, None)
                self.options |= {slot: form.option} if form.option else {}
                form.report_conflicts(data, stored.get(slot))
        self.options = dict(sorted(self.options.items()))
        combinations.follow_renames(data, self.instance.options, self.options)
        if any(form.errors for form in self.option_forms):
            return
        added = {slot: self.option_forms[slot].added_values for slot in self.options}
        needs_all = "combine" in data or combinations.has_new_option(data, self.options)
        if (unsold := combinations.values_without_rows(data, added)) or needs_all:
            self._open_rows(data, "variant-0")  # new rows start with its values
            before = len(combinations.variant_rows(data))
            try:
                combinations.add_missing_rows(data, self.options, None if needs_all else unsold)
            except BadInput as refusal:
                self.option_forms[max(self.options, default=0)].add_error("values", str(refusal))
            else:
                self.is_preview, rows = True, combinations.variant_rows(data)
                for row in rows[before:] if len(rows) > short_rows.MOST_FULL_ROWS else ():
                    short_rows.mark_as_short(data, row)

    def _open_rows(self, data: QueryDict, asked: object) -> None:
        """Show all the fields of the short row whose prefix is `asked`, or else of "all" rows."""
        self.opened = asked
        for row in combinations.variant_rows(data) if asked else ():
            if asked in (row, "all"):
                variant = self._stored_variants.get(str(data[f"{row}-id"]))
                short_rows.open_row(data, row, variant, self.store)

    def _picture_choices(self) -> list[tuple[int, str]]:
        """Return the gallery, and any picture that an import gave to a variant alone."""
        choices = dict(self.gallery.choices())
        for variant in self._stored_variants.values():
            if variant.picture_id:
                label = _("Picture of %(name)s") % {"name": variant.label or variant.sku}
                choices.setdefault(variant.picture_id, label)
        return list(choices.items())


def _keep_values(variant: Variant, stored: list[Option], typed: list[Option]) -> None:
    """Put back any value that `variant` needs and the form had not heard of."""
    if [option["name"] for option in stored] != [option["name"] for option in typed]:
        raise Conflict(str(_VARIANTS_CHANGED))
    for choice, before, option in zip(variant.choices, stored, typed, strict=True):
        if choice not in value_names(option):
            option["values"] += [value for value in before["values"] if value["name"] == choice]
