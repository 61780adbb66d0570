import re
from uuid import UUID

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from dallah.shop.invoices.models import Invoice
from dallah.shop.orders.models import Order
from dallah.shop.store.seller import issues_tax_invoices
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.invoices.forms import InvoiceSettingsForm
from dallah.web.backoffice.listing import has_words, page_of, search_of, tabs_of
from dallah.web.backoffice.settings.views import edit_store
from dallah.web.downloads import invoice_download

_KINDS = {"": Q(), "invoices": Q(position=0), "notes": Q(position__gt=0)}


def invoice_list(request: StaffRequest) -> TemplateResponse:
    labels = {"": _("All"), "invoices": _("Invoices"), "notes": _("Credit notes")}
    tab, tabs = tabs_of(request, labels)
    search = search_of(request)
    found = Invoice.objects.filter(_KINDS[tab], _matching(search)).order_by("-number")
    context = {
        "title": _("Invoices"),
        "page": page_of(request, found),
        "tabs": tabs,
        "tab": tab,
        "search": search,
    }
    return TemplateResponse(request, "backoffice/invoices/list.html", context)


def _matching(search: str) -> Q:
    if digits := re.fullmatch("#?([0-9]{1,18})", search):
        number = int(digits[1])
        orders = list(Order.objects.filter(number=number).values_list("pk", flat=True))
        return Q(number=number) | Q(order_id__in=orders)
    return has_words("buyer_name", search)


def invoice_pdf(request: StaffRequest, order_id: UUID, number: int) -> HttpResponse:
    return invoice_download(get_object_or_404(Invoice, order_id=order_id, number=number))


def settings(request: StaffRequest) -> HttpResponse:
    return edit_store(
        request,
        "invoice_settings",
        InvoiceSettingsForm,
        title=_("Invoice settings"),
        tax_invoices=issues_tax_invoices(request.store),
    )
