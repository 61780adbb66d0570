"""What has been sent to ZATCA and what it answered, reissuing, and the archive of XML."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from dallah.shop.accounts.roles import Right
from dallah.shop.invoices.models import ZatcaDocument
from dallah.shop.invoices.snapshot import Customer
from dallah.shop.invoices.zatca.archive import archive_chunks, signed_documents
from dallah.shop.invoices.zatca.reissue import reissue, reissue_all
from dallah.shop.invoices.zatca.status import REPORT_WITHIN, current_status
from dallah.shop.refusal import Refusal
from dallah.shop.reports.period import Period, presets
from dallah.shop.store.models import Store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.exports.base import Export
from dallah.web.backoffice.exports.views import send_or_prepare
from dallah.web.backoffice.forms.base import Form, form_page, submitted
from dallah.web.backoffice.listing import tabs_of
from dallah.web.backoffice.reports.forms import DayField
from dallah.web.backoffice.views import ListView
from dallah.web.backoffice.zatca.wording import explain
from dallah.web.responses.downloads import xml_download

State = ZatcaDocument.State

MOST_ZIPPED_IN_A_REQUEST = 100  # documents

_TABS = {
    "": (gettext_lazy("All"), Q()),
    "waiting": (gettext_lazy("Not sent yet"), Q(state__in=ZatcaDocument.PENDING)),
    "rejected": (gettext_lazy("To reissue"), Q(state=State.REJECTED)),
    "warned": (gettext_lazy("With warnings"), Q(state=State.WARNED)),
}


class DocumentList(ListView[ZatcaDocument]):
    template_name = "backoffice/zatca/list.html"
    title = gettext_lazy("Sent to ZATCA")

    def get_queryset(self, search: str) -> QuerySet[ZatcaDocument]:
        self.tab, self.tabs = tabs_of(self.request, {key: tab[0] for key, tab in _TABS.items()})
        documents = ZatcaDocument.objects.filter(_TABS[self.tab][1]).select_related("unit")
        return documents.defer("signed", "cleared", "snapshot").order_by("-number", "-revision")

    def get_row(self, record: ZatcaDocument) -> object:
        return {"document": record, "first_message": explain(record.messages[:1])}

    def get_context(self) -> dict[str, Any]:
        return {"tab": self.tab, "tabs": self.tabs, "zatca": current_status()}


class ReissueForm(Form):
    """The buyer on a standard document. A simplified one names no buyer, so it has no fields."""

    name = forms.CharField(label=gettext_lazy("The buyer's name"))
    vat_number = forms.CharField(
        label=gettext_lazy("The buyer's VAT number"),
        required=False,
        widget=forms.TextInput({"dir": "ltr"}),
    )
    street = forms.CharField(label=gettext_lazy("Street"), max_length=300)
    building_number = forms.CharField(label=gettext_lazy("Building number"))
    district = forms.CharField(label=gettext_lazy("District"))
    city = forms.CharField(label=gettext_lazy("City"), max_length=100)
    postal_code = forms.CharField(label=gettext_lazy("Postal code"))

    def __init__(self, store: Store, customer: Customer | None, **options: Any) -> None:
        national = customer and customer["national_address"]
        initial = {**(customer or {}), **(national or {})}
        super().__init__(store, initial=initial, **options)
        self.fields = {name: field for name, field in self.fields.items() if name in initial}


def document_page(request: StaffRequest, document_id: UUID) -> HttpResponse:
    document = get_object_or_404(ZatcaDocument, pk=document_id)
    invoice = document.invoice
    said = document.snapshot or invoice.snapshot
    form = ReissueForm(request.store, said.get("customer"), **submitted(request))
    if form.is_valid():
        with form.showing_refusals():
            replacement = reissue(document.pk, form.cleaned_data)
            done = _("It has been reissued as %(number)s, and is on its way to ZATCA.")
            messages.success(request, done % {"number": replacement.reference})
            return redirect("admin:zatca_document", replacement.pk)
    return form_page(
        request,
        "backoffice/zatca/document.html",
        form,
        title=document.label,
        document=document,
        invoice=invoice,
        answer=explain(document.messages),
        deadline=document.issued_at + REPORT_WITHIN,
    )


def document_xml(request: StaffRequest, document_id: UUID) -> HttpResponse:
    return xml_download(get_object_or_404(ZatcaDocument, pk=document_id))


@require_POST
def reissue_rejected(request: StaffRequest) -> HttpResponse:
    try:
        messages.success(request, _("Documents reissued: %(count)s.") % {"count": reissue_all()})
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("admin:zatca_documents")


class ArchiveForm(Form):
    first = DayField(label=gettext_lazy("First day"))
    last = DayField(label=gettext_lazy("Last day"))


class Archive(Export):
    title = gettext_lazy("Download the XML")
    needs = Right.SEE_REPORTS
    content_type = "application/zip"

    def __init__(self, request: StaffRequest) -> None:
        """Its query is that of a valid `ArchiveForm`."""
        super().__init__(request)
        (form := ArchiveForm(request.store, request.GET)).full_clean()
        first, last = form.cleaned_data["first"], form.cleaned_data["last"]
        self._period = Period(first, last, request.store.time_zone).holds("issued_at")
        self._documents = signed_documents(self._period)
        self.name = f"zatca-{first}-{last}.zip"

    def is_small(self) -> bool:
        return self._documents[: MOST_ZIPPED_IN_A_REQUEST + 1].count() <= MOST_ZIPPED_IN_A_REQUEST

    def count(self) -> int:
        return self._documents.count()

    def start(self) -> Iterator[bytes]:
        return archive_chunks(self._period, self.advance)


def archive(request: StaffRequest) -> HttpResponseBase:
    zone = request.store.time_zone
    month = presets(timezone.localdate(), zone)["month"]
    initial = {"first": month.first, "last": month.last}
    form = ArchiveForm(request.store, request.GET or None, initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            return send_or_prepare(Archive(request))
    return form_page(request, "backoffice/zatca/archive.html", form, title=_("Download the XML"))
