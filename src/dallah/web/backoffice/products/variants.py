"""One variant's row. A product without options has just one, shown as its price and stock."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from dallah.shop.catalog.edits import MAX_GRAMS, VariantEdit
from dallah.shop.catalog.models import Option, Variant
from dallah.shop.catalog.offer import offer_for
from dallah.shop.catalog.vat import set_vat
from dallah.shop.money import format_money
from dallah.shop.store.models import Store
from dallah.shop.text import localized
from dallah.web.backoffice.forms.editing import ModelForm, digest
from dallah.web.backoffice.forms.fields import MomentField, MoneyField, QuantityField
from dallah.web.backoffice.products.stock import count_of
from dallah.web.backoffice.products.vat import VatField

_CODE = forms.TextInput({"dir": "ltr", "autocapitalize": "none", "autocomplete": "off"})


class ShortVariantForm(ModelForm[Variant]):
    """A row with only its options, price and stock. It leaves the variant's other fields alone."""

    is_full = False

    id = QuantityField(required=False, most=2**63 - 1, widget=forms.HiddenInput)
    seen = QuantityField(required=False, widget=forms.HiddenInput)  # the stock that was shown
    choices_shown = forms.CharField(required=False, widget=forms.HiddenInput)
    price = MoneyField(label=_("Price"))
    stock = QuantityField(
        label=_("Stock"), required=False, help_text=_("Leave it empty not to count it.")
    )
    remove = forms.BooleanField(label=_("Remove this variant"), required=False)

    class Meta:
        model = Variant
        fields = ["price"]

    def __init__(
        self,
        store: Store,
        data: QueryDict | None,
        choices: Mapping[str, forms.ChoiceField],
        **more: Any,
    ) -> None:
        """`choices` is what `choice_fields_of` returns, which all the rows share."""
        super().__init__(store, data, **more)
        self.fields |= choices
        self._choice_names = list(choices)
        self.unmerged = {"stock", "remove", *choices}
        if self.instance.pk:
            self.initial.update(row_initial(self.instance))
        # Validating fills the instance in, and this is about what shoppers pay until it is saved.
        self.sale_note = sale_note(self.instance, store.currency) if self.instance.pk else ""

    @property
    def choice_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._choice_names]

    @property
    def is_removed(self) -> bool:
        return bool(self["remove"].value())

    @property
    def is_outdated(self) -> bool:
        """Whether the variant has been deleted, or given other options, since it was shown."""
        if not self.instance.pk:
            return bool(self.cleaned_data["id"])
        return self.cleaned_data["choices_shown"] not in ("", self.initial["choices_shown"])

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound and self.is_removed:
            self.errors.clear()

    def clean(self) -> None:
        super().clean()
        price, sale = self.cleaned_data.get("price"), self.instance.sale_price
        if self.is_full:
            sale = self.cleaned_data.get("sale_price")
        elif price == self.instance.price:
            return
        if price and sale and sale >= price:
            name = "sale_price" if self.is_full else "price"
            self.add_error(name, _("The sale price must be below the price."))

    def as_edit(self, *, regrouped: bool) -> VariantEdit:
        typed, variant = self.cleaned_data, self.instance
        variant.choices = [typed[name] for name in self._choice_names]
        fresh = regrouped or not variant.pk
        return VariantEdit(variant, count_of(typed["stock"], typed["seen"], regrouped=fresh))


class VariantForm(ShortVariantForm):
    is_full = True

    compare_at = MoneyField(
        label=_("Price before"), required=False, help_text=_("Shown struck through.")
    )
    cost = MoneyField(label=_("Cost"), required=False, help_text=_("Customers do not see it."))
    sale_price = MoneyField(
        label=_("Sale price"), required=False, help_text=_("Applies between the two dates.")
    )
    sale_starts = MomentField(label=_("Sale starts"), required=False)
    sale_ends = MomentField(label=_("Sale ends"), required=False)
    grams = QuantityField(label=_("Weight in grams"), required=False, most=MAX_GRAMS)
    # Ticked for the unusual case, so that a row which lacks the field is still shipped.
    no_shipping = forms.BooleanField(
        label=_("It needs no shipping, like a gift card or a service"), required=False
    )
    picture = forms.TypedChoiceField(
        label=_("Picture"), required=False, coerce=int, empty_value=None
    )

    class Meta(ShortVariantForm.Meta):
        fields = [
            *("price", "compare_at", "cost", "sale_price", "sale_starts", "sale_ends"),
            *("sku", "barcode", "grams"),
        ]
        widgets = {"sku": _CODE, "barcode": _CODE}
        help_texts = {"sku": _("Made for you if left empty.")}

    def __init__(
        self,
        store: Store,
        data: QueryDict | None,
        choices: Mapping[str, forms.ChoiceField],
        pictures: Sequence[tuple[int, str]] = (),
        **more: Any,
    ) -> None:
        super().__init__(store, data, choices, **more)
        self.set_choices("picture", [("", _("The product's main picture")), *pictures])
        self.fields["vat"] = VatField(store, self.instance)
        self.initial["grams"] = self.instance.grams or None
        if self.instance.pk:
            self.initial["picture"] = self.instance.picture_id
            self.initial["no_shipping"] = not self.instance.requires_shipping

    @property
    def has_errors_in_more(self) -> bool:
        return bool(self.errors.keys() - {"price", "stock", *self._choice_names})

    def clean(self) -> None:
        super().clean()
        starts, ends = self.cleaned_data.get("sale_starts"), self.cleaned_data.get("sale_ends")
        if starts and ends and ends <= starts:
            self.add_error("sale_ends", _("A sale must end after it starts."))

    def as_edit(self, *, regrouped: bool) -> VariantEdit:
        typed, variant = self.cleaned_data, self.instance
        variant.picture_id = typed["picture"]
        variant.requires_shipping = not typed["no_shipping"]
        set_vat(variant, typed["vat"])
        return super().as_edit(regrouped=regrouped)


def sale_note(variant: Variant, currency: str) -> str:
    """Say what shoppers pay now, if a sale makes that less than the price that a row shows."""
    if (price := offer_for(variant, timezone.now()).price) == variant.price:
        return ""
    return gettext("On sale now at %(price)s") % {"price": format_money(price, currency)}


def row_initial(variant: Variant) -> dict[str, Any]:
    shared = variant.product.shared_stock and variant.quantity is not None
    return {
        **{f"choice_{slot}": choice for slot, choice in enumerate(variant.choices)},
        "id": variant.pk,
        "choices_shown": digest(variant.choices),
        # Splitting a shared stock starts each variant from 0, not from endless.
        "stock": 0 if shared else variant.quantity,
        "seen": None if shared else variant.quantity,
    }


def choice_fields_of(options: Mapping[int, Option]) -> dict[str, forms.ChoiceField]:
    return {f"choice_{slot}": _choice_field(option) for slot, option in options.items()}


def _choice_field(option: Option) -> forms.ChoiceField:
    values = [(v["name"], localized(v["name"], v["name_en"])) for v in option["values"]]
    message = _("Choose a value, or remove this variant.")
    return forms.ChoiceField(
        label=localized(option["name"], option["name_en"]),
        choices=[("", "—"), *values],
        error_messages={"required": message, "invalid_choice": message},
    )
