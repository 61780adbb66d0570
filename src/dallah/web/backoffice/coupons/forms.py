from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dallah.shop.pricing.models import Coupon
from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.fields import (
    MomentField,
    MoneyField,
    PercentField,
    QuantityField,
    column_field,
)

_COLUMNS = ("code", "kind", "starts", "ends", "max_uses", "max_per_customer", "is_active")
_NO_LIMIT = _("Leave it empty for no limit.")


class CouponForm(Form):
    """`percent` and `amount` are named after the kind whose value they hold."""

    code = column_field(
        Coupon,
        "code",
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text=_("What the customer types. Capitals and spaces make no difference."),
    )
    kind = forms.ChoiceField(label=_("Type"), choices=Coupon.Kind.choices)
    percent = PercentField(label=_("Percentage off"), required=False)
    amount = MoneyField(label=_("Amount off"), required=False)
    minimum = MoneyField(
        label=_("Smallest order"),
        required=False,
        help_text=_("The products' total, before the coupon and without shipping."),
    )
    starts = MomentField(
        label=_("Coupon starts"), required=False, help_text=_("Leave it empty to start now.")
    )
    ends = MomentField(
        label=_("Coupon ends"), required=False, help_text=_("Leave it empty for no end.")
    )
    max_uses = QuantityField(label=_("Uses in all"), required=False, least=1, help_text=_NO_LIMIT)
    max_per_customer = QuantityField(
        label=_("Uses for each phone number"), required=False, least=1, help_text=_NO_LIMIT
    )
    is_active = forms.BooleanField(label=_("The coupon is switched on"), required=False)

    def __init__(self, store: Store, coupon: Coupon, **options: Any) -> None:
        super().__init__(store, **options)
        self.initial = {name: getattr(coupon, name) for name in _COLUMNS}
        self.initial["minimum"] = coupon.minimum or None
        if coupon.kind in self.fields:
            self.initial[coupon.kind] = coupon.value

    def apply_to(self, coupon: Coupon) -> None:
        for name in _COLUMNS:
            setattr(coupon, name, self.cleaned_data[name])
        coupon.minimum = self.cleaned_data["minimum"] or 0
        coupon.value = self.cleaned_data.get(coupon.kind) or 0
