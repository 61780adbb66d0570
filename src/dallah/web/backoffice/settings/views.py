from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from dallah.shop.catalog.edits import tidy_text
from dallah.shop.refusal import Refusal
from dallah.shop.setup import set_up_shop
from dallah.shop.store.editing import editing_store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import form_page, submitted
from dallah.web.backoffice.settings.forms import SettingsForm, SetUpForm, currency_name


def set_up(request: StaffRequest) -> HttpResponse:
    """The owner's first screen, and later the way to change country or currency."""
    form = SetUpForm(request.store, **submitted(request))
    if form.is_valid():
        try:
            set_up_shop(**form.cleaned_data)
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            if request.store.is_set_up:
                messages.success(request, _("The settings have been saved."))
                return redirect("admin:settings")
            messages.success(request, _("Your shop is ready to take orders."))
            return redirect("admin:index")
    return form_page(request, "backoffice/settings/set_up.html", form)


def shop_settings(request: StaffRequest) -> HttpResponse:
    form = SettingsForm(request.store, **submitted(request))
    if form.is_valid():
        try:
            with editing_store() as store:
                form.check_currency(store)
                for name, value in form.cleaned_data.items():
                    setattr(store, name, value)
                tidy_text(store)
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            messages.success(request, _("The settings have been saved."))
            return redirect("admin:settings")
    currency = currency_name(request.store.currency)
    return form_page(request, "backoffice/settings/shop.html", form, currency=currency)
