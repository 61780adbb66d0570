from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dallah.shop.catalog.edits import MAX_GRAMS
from dallah.shop.geography.countries import countries
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.fields import MoneyField, QuantityField, column_field

_ZERO_IF_EMPTY = ("included_grams", "per_kg", "position")


class RateForm(Form):
    """The country is chosen before this form, since it decides the list of cities."""

    name = column_field(ShippingRate, "name", help_text=_("Customers see it at checkout."))
    name_en = column_field(ShippingRate, "name_en")
    note = column_field(
        ShippingRate, "note", help_text=_("How long it takes, or where to pick the order up.")
    )
    note_en = column_field(ShippingRate, "note_en")
    kind = column_field(ShippingRate, "kind")
    fee = MoneyField(label=_("Fee"), help_text=_("Write 0 if it is free."))
    included_grams = QuantityField(
        label=_("Grams that the fee covers"), required=False, most=MAX_GRAMS
    )
    per_kg = MoneyField(label=_("Fee for each further kilogram"), required=False)
    free_above = MoneyField(
        label=_("Free for orders of at least"),
        required=False,
        help_text=_("The products' total after any coupon. Leave it empty to always charge."),
    )
    cities = forms.MultipleChoiceField(
        label=_("Cities"), required=False, widget=forms.CheckboxSelectMultiple
    )
    is_active = forms.BooleanField(label=_("Offer it to customers"), required=False)
    position = QuantityField(
        label=_("Position"), required=False, help_text=_("Lower numbers come first.")
    )

    def __init__(self, store: Store, rate: ShippingRate, **options: Any) -> None:
        super().__init__(store, **options)
        places = countries()[rate.country_code].places
        self.set_choices("cities", [(place.name, place.label) for place in places])
        self.initial = {name: getattr(rate, name) for name in self.fields}
        self.initial |= {name: self.initial[name] or None for name in _ZERO_IF_EMPTY}
        if not rate.pk:
            self.initial["fee"] = None  # or forgetting it would ship for free

    def apply_to(self, rate: ShippingRate) -> None:
        for name, value in self.cleaned_data.items():
            setattr(rate, name, (value or 0) if name in _ZERO_IF_EMPTY else value)
