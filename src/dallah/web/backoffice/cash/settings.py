from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from dallah.shop.orders.models import COD
from dallah.shop.payments.methods import payment_methods
from dallah.shop.refusal import Refusal
from dallah.shop.store.editing import editing_store
from dallah.shop.store.models import Store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import Form, form_page, submitted
from dallah.web.backoffice.forms.fields import MoneyField, QuantityField, column_field


class CashForm(Form):
    cod_enabled = column_field(Store, "cod_enabled")
    cod_fee = MoneyField(
        label=_("Cash on delivery fee"), help_text=_("Added to each cash order."), required=False
    )
    cod_max = MoneyField(
        label=_("Largest cash order"),
        help_text=_("With shipping and the fee. Leave it empty for no limit."),
        required=False,
    )
    cod_remind_hours = QuantityField(
        label=_("Remind after (hours)"),
        help_text=_(
            "A customer whose order is not confirmed gets one email, and the order is marked "
            "for you to call. Leave it empty for no reminder."
        ),
        least=1,
        most=720,
        required=False,
    )
    cod_expire_days = QuantityField(
        label=_("Cancel after (days)"),
        help_text=_(
            "An order that is still not confirmed is cancelled, older ones too, and its items go "
            "back into stock. Leave it empty to keep such orders."
        ),
        least=1,
        most=90,
        required=False,
    )

    def clean(self) -> dict[str, Any]:
        typed = self.cleaned_data
        typed["cod_fee"] = typed.get("cod_fee") or 0
        if typed.get("cod_max") is not None and typed["cod_max"] <= typed["cod_fee"]:
            self.add_error("cod_max", _("Write more than the fee, or leave it empty."))
        hours, days = typed.get("cod_remind_hours"), typed.get("cod_expire_days")
        if hours and days and days * 24 <= hours:
            self.add_error("cod_expire_days", _("Cancelling must come later than the reminder."))
        return typed


def cash_settings(request: StaffRequest) -> HttpResponse:
    initial = {name: getattr(request.store, name) for name in CashForm.base_fields}
    form = CashForm(request.store, initial=initial, **submitted(request))
    if form.is_valid():
        try:
            with editing_store() as store:
                form.check_currency(store)
                for name, value in form.cleaned_data.items():
                    setattr(store, name, value)
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            messages.success(request, str(_("The settings have been saved.")))
            return redirect("admin:cash_settings")
    others = any(method.code != COD for method in payment_methods(request.store))
    return form_page(
        request, "backoffice/cash/settings.html", form, title=_("Cash on delivery"), others=others
    )
