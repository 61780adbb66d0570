from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from dallah.shop.catalog.categories import Tree
from dallah.shop.catalog.models import Sale
from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.categories import category_choices
from dallah.web.backoffice.forms.fields import MomentField, PercentField, column_field

_COLUMNS = ("name", "rate", "starts", "ends")


class SaleForm(Form):
    name = column_field(Sale, "name", help_text=_("For you only. Customers do not see it."))
    rate = PercentField(
        label=_("Percentage off"), help_text=_("Sales do not add up: the lowest price wins.")
    )
    starts = MomentField(
        label=_("Sale starts"), required=False, help_text=_("Leave it empty to start now.")
    )
    ends = MomentField(
        label=_("Sale ends"), required=False, help_text=_("Leave it empty for no end.")
    )
    categories = forms.TypedMultipleChoiceField(
        label=_("Whole categories"),
        required=False,
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("With the categories inside them, and products that you add later."),
    )

    def __init__(self, store: Store, sale: Sale, **options: Any) -> None:
        super().__init__(store, **options)
        self.set_choices("categories", category_choices(Tree()))
        if sale.pk:
            self.initial = {name: getattr(sale, name) for name in _COLUMNS}
            self.initial["categories"] = list(sale.categories.values_list("pk", flat=True))

    def apply_to(self, sale: Sale) -> None:
        for name in _COLUMNS:
            setattr(sale, name, self.cleaned_data[name])
