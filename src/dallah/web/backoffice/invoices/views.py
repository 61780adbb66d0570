from typing import Any
from uuid import UUID

from django.core.paginator import Page
from django.db.models import Q
from django.forms import BoundField
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.shop.geography.national_address import PARTS, BadNationalAddress, read_national_address
from dallah.shop.invoices.models import Invoice, ZatcaUnit, prefetch_zatca
from dallah.shop.store.models import Store
from dallah.shop.store.seller import issues_tax_invoices
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.invoices.search import matching
from dallah.web.backoffice.listing import (
    page_of,
    page_of_found,
    tabs_of,
)
from dallah.web.backoffice.settings.forms import StoreForm
from dallah.web.backoffice.settings.views import SettingsEdit
from dallah.web.backoffice.views import ListView
from dallah.web.responses.downloads import invoice_download

_NATIONAL_ADDRESS = [f"seller_{part}" for part in PARTS]
_KINDS = {"": Q(), "invoices": Q(position=0), "notes": Q(position__gt=0)}


class InvoiceList(ListView[Invoice]):
    template_name = "backoffice/invoices/list.html"
    title = gettext_lazy("Invoices")

    def get_page(self, search: str) -> Page[Invoice]:
        labels = {"": _("All"), "invoices": _("Invoices"), "notes": _("Credit notes")}
        self.tab, self.tabs = tabs_of(self.request, labels)
        wanted, invoices = matching(search).within(_KINDS[self.tab]), Invoice.objects.all()
        if search:
            return page_of_found(self.request, invoices, "number", wanted)
        return page_of(self.request, invoices.filter(wanted.condition).order_by("-number"))

    def get_context(self) -> dict[str, Any]:
        prefetch_zatca(list(self.page))
        return {"tab": self.tab, "tabs": self.tabs, "has_zatca": ZatcaUnit.objects.exists}


def invoice_pdf(request: StaffRequest, order_id: UUID, number: int) -> HttpResponse:
    return invoice_download(get_object_or_404(Invoice, order_id=order_id, number=number))


class InvoiceSettingsForm(StoreForm):
    class Meta(StoreForm.Meta):
        fields = [
            *("seller_name", "vat_number", "registration_number", "seller_address"),
            *_NATIONAL_ADDRESS,
            "invoices_enabled",
        ]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name in _NATIONAL_ADDRESS if self.store.country_code != "SA" else ():
            del self.fields[name]

    @property
    def national_address(self) -> list[BoundField]:
        return [self[name] for name in _NATIONAL_ADDRESS if name in self.fields]

    def clean(self) -> None:
        super().clean()
        typed = {part: self.cleaned_data.get(f"seller_{part}", "") for part in PARTS}
        try:
            if any(typed.values()):
                read_national_address(typed, prefix="seller_")
        except BadNationalAddress as refusal:
            for name, message in refusal.errors.items():
                self.add_error(name, message)


class InvoiceSettingsEdit(SettingsEdit):
    form_class = InvoiceSettingsForm
    template_name = "backoffice/settings/invoice_settings.html"
    title = gettext_lazy("Invoice settings")

    def get_context(self, record: Store) -> dict[str, Any]:
        return {"tax_invoices": issues_tax_invoices(record)}
