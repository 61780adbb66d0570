from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.shop.geography.countries import countries
from dallah.shop.pricing.quote import percent
from dallah.shop.store.editing import editing_store
from dallah.shop.store.models import Store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import form_page, submitted
from dallah.web.backoffice.forms.fields import PercentField, column_field
from dallah.web.backoffice.settings.forms import StoreForm


class TaxForm(StoreForm):
    tax_rate = PercentField(
        label=gettext_lazy("VAT rate"),
        help_text=gettext_lazy("One rate for every destination. Write 0 if you charge no VAT."),
    )
    prices_include_tax = column_field(
        Store,
        "prices_include_tax",
        help_text=gettext_lazy("Without this tick, VAT is added on top of prices at checkout."),
    )
    tax_shipping = column_field(Store, "tax_shipping")


def tax(request: StaffRequest) -> HttpResponse:
    form = TaxForm(request.store, **submitted(request))
    if form.is_valid():
        with editing_store() as store:
            for name, value in form.cleaned_data.items():
                setattr(store, name, value)
        messages.success(request, _("The settings have been saved."))
        return redirect("admin:tax")
    presets = [(country, percent(country.tax_rate)) for country in countries().values()]
    return form_page(request, "backoffice/tax/edit.html", form, title=_("Tax"), presets=presets)
