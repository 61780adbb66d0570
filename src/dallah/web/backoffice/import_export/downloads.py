"""The export, the refused rows, and a sheet to start from."""

from collections.abc import Iterator
from decimal import Decimal

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from dallah.infra.spreadsheets import xlsx
from dallah.infra.spreadsheets.csv_writer import Cell
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.accounts.roles import Right
from dallah.shop.catalog.models import Product, Variant
from dallah.shop.import_export import export as catalog_export
from dallah.shop.import_export.field_names import header_of
from dallah.shop.transfer.models import Import
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.exports.base import CSV, Export, dated_name
from dallah.web.backoffice.exports.views import send_or_prepare
from dallah.web.responses.downloads import download

MOST_IN_A_REQUEST = 100  # variants
_TYPES = {"csv": CSV, "xlsx": xlsx.CONTENT_TYPE}


class ProductsExport(Export):
    title = _("Products")
    needs = Right.EDIT_CATALOG

    def __init__(self, request: StaffRequest) -> None:
        super().__init__(request)
        self._kind = "csv" if request.GET.get("as") == "csv" else "xlsx"
        self.name, self.content_type = dated_name("products", self._kind), _TYPES[self._kind]

    def is_small(self) -> bool:
        return Variant.objects.order_by()[: MOST_IN_A_REQUEST + 1].count() <= MOST_IN_A_REQUEST

    def count(self) -> int:
        return Product.objects.count()

    def start(self) -> Iterator[bytes]:
        log.record(Action.PRODUCTS_EXPORTED)
        return catalog_export.Export(get_language() or "ar", self.advance).chunks(self._kind)


@require_safe
def export(request: StaffRequest) -> HttpResponseBase:
    return send_or_prepare(ProductsExport(request))


def refused(request: StaffRequest, import_id: int) -> HttpResponseBase:
    upload = get_object_or_404(Import, pk=import_id)
    try:
        file = default_storage.open(upload.refused_name)
    except FileNotFoundError:
        raise Http404 from None
    name = "refused-rows.csv"
    return FileResponse(file, as_attachment=True, filename=name, content_type=_TYPES["csv"])


def example(request: StaffRequest) -> HttpResponseBase:
    language = get_language()
    fields = ("sku", "name", "price", "stock", "category", "description", "images")
    rows: list[list[Cell]] = [
        [header_of(field, language) for field in fields],
        ["BN-500", str(_("Harari coffee, 500 g")), Decimal("120.50"), 10, str(_("Coffee > Beans"))],
    ]
    chunks = xlsx.xlsx_chunks(rows, title=str(_("Products")), right_to_left=language == "ar")
    return download(b"".join(chunks), "example.xlsx", xlsx.CONTENT_TYPE)
