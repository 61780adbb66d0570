from django import forms
from django.utils.translation import gettext_lazy as _

from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.fields import column_field
from dallah.web.backoffice.settings.forms import StoreForm


class InvoiceSettingsForm(StoreForm):
    seller_name = column_field(
        Store,
        "seller_name",
        help_text=_("As it is registered. If you leave it empty, the shop's name is used."),
    )
    seller_address = column_field(
        Store, "seller_address", help_text=_("A tax invoice must show it.")
    )
    vat_number = column_field(
        Store,
        "vat_number",
        widget=forms.TextInput({"dir": "ltr", "autocomplete": "off"}),
        help_text=_("Leave it empty if you are not registered for VAT."),
    )
    invoices_enabled = column_field(
        Store,
        "invoices_enabled",
        help_text=_(
            "An order gets its invoice when it is paid for or shipped, whichever is first."
        ),
    )
