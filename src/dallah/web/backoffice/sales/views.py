from typing import Any

from django.db.models import Count, QuerySet
from django.http import JsonResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe

from dallah.shop.catalog.editing import editing_catalog
from dallah.shop.catalog.jobs import is_spreading_sales
from dallah.shop.catalog.models import Sale
from dallah.shop.catalog.sales import delete_sale, save_sale
from dallah.shop.pricing.quote import percent
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.sales.forms import SaleForm
from dallah.web.backoffice.sales.period import period_badge, period_words
from dallah.web.backoffice.views import DeleteView, EditView, ListView


class SaleList(ListView[Sale]):
    template_name = "backoffice/sales/list.html"
    title = gettext_lazy("Scheduled sales")

    def get_queryset(self, search: str) -> QuerySet[Sale]:
        sales = Sale.objects.annotate(size=Count("products")).prefetch_related("categories")
        return sales.order_by("-pk")

    def get_row(self, record: Sale) -> object:
        return {
            "sale": record,
            "percent": percent(record.rate),
            "categories": _(", ").join(each.label for each in record.categories.all()),
            "period": period_words(record.starts, record.ends),
            "badge": period_badge(record.starts, record.ends),
        }

    def get_context(self) -> dict[str, Any]:
        return {"progress": _repricing()}


class SaleEdit(EditView[Sale]):
    model = Sale
    form_class = SaleForm
    template_name = "backoffice/sales/edit.html"
    title = gettext_lazy("Add a sale")
    delete_route = "admin:sale_delete"
    lock = staticmethod(editing_catalog)

    def get_context(self, record: Sale) -> dict[str, Any]:
        return {"size": record.products.count() if record.pk else 0}

    def save(self, form: SaleForm) -> None:
        save_sale(form.instance, form.cleaned_data["categories"])

    def get_success_url(self, form: SaleForm) -> str:
        is_empty = not (form.cleaned_data["categories"] or form.instance.products.exists())
        if is_empty or "choose" in self.request.POST:
            return reverse("admin:sale_products", args=[form.instance.pk])
        return reverse("admin:sales")


class SaleDelete(DeleteView[Sale]):
    model = Sale
    success_route = "admin:sales"
    edit_route = "admin:sale"
    consequence = gettext_lazy("Its products go back to their prices. Past orders stay.")
    lock = staticmethod(editing_catalog)

    def delete_record(self, record: Sale) -> None:
        delete_sale(record.pk)


@require_safe
def progress(request: StaffRequest) -> JsonResponse:
    return JsonResponse(_repricing())


def _repricing() -> dict[str, object]:
    """Return what `transfer.js` reads."""
    text = _("Prices are being updated. Some products may still show their old price.")
    return {"busy": is_spreading_sales(), "text": text}
