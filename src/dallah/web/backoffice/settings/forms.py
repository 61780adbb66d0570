from typing import Any

from babel.numbers import get_currency_name
from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from dallah.shop.geography.countries import countries
from dallah.shop.geography.phones import parse_phone
from dallah.shop.money import CURRENCIES
from dallah.shop.refusal import BadInput
from dallah.shop.setup import currency_is_locked
from dallah.shop.store.models import Store
from dallah.shop.text import one_line
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.fields import (
    EmailField,
    QuantityField,
    column_field,
    lines,
)
from dallah.web.backoffice.forms.pictures import PictureField

MOST_OF_ONE_ITEM = 10_000


def currency_name(currency: str) -> str:
    return get_currency_name(currency, locale=get_language())


class SetUpForm(Form):
    name = column_field(Store, "name", required=True)
    country_code = forms.ChoiceField(
        label=_("Country"),
        choices=lambda: [(code, country.label) for code, country in countries().items()],
        help_text=_("It sets the time zone, and the starting VAT rate and shipping fee."),
    )
    currency = forms.ChoiceField(
        label=_("Currency"),
        required=False,
        choices=lambda: [
            ("", _("The country's own currency")),
            *((code, currency_name(code)) for code in CURRENCIES),
        ],
        help_text=_("It cannot change after the first order."),
    )

    def __init__(self, store: Store, **options: Any) -> None:
        super().__init__(store, **options)
        self.initial = {"name": store.name, "country_code": store.country_code}
        locked = currency_is_locked()
        if locked or store.currency != store.country.currency:
            self.initial["currency"] = store.currency
        if locked:
            self.fields["currency"].disabled = True
            self.fields["currency"].help_text = _("Locked, because the shop has orders.")

    def clean_currency(self) -> str:
        country = countries().get(self.cleaned_data.get("country_code", ""), self.store.country)
        return self.cleaned_data["currency"] or country.currency


class SettingsForm(Form):
    name = column_field(Store, "name", required=True)
    name_en = column_field(Store, "name_en")
    tagline = column_field(Store, "tagline")
    tagline_en = column_field(Store, "tagline_en")
    about = column_field(Store, "about", widget=lines(4))
    about_en = column_field(Store, "about_en", widget=lines(4))
    banner = PictureField(label=_("Banner"), help_text=_("A wide picture for the home page."))
    email = EmailField(label=_("Shop email"), required=False)
    phone = forms.CharField(
        label=_("Shop phone"), required=False, max_length=40, widget=forms.TelInput({"dir": "ltr"})
    )
    max_quantity = QuantityField(
        label=_("Most of one item in an order"), least=1, most=MOST_OF_ONE_ITEM
    )

    def __init__(self, store: Store, **options: Any) -> None:
        super().__init__(store, **options)
        self.initial = {name: store.serializable_value(name) for name in self.fields}

    def clean_name(self) -> str:
        if name := one_line(self.cleaned_data["name"]):
            return name
        raise ValidationError(self.fields["name"].error_messages["required"])

    def clean_phone(self) -> str:
        typed = self.cleaned_data["phone"]
        try:
            return parse_phone(typed, self.store.country) if typed else ""
        except BadInput as refusal:
            raise ValidationError(str(refusal)) from None
