from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from dallah.shop.catalog.models import Sale
from dallah.shop.catalog.sales import delete_sale, save_sale
from dallah.shop.pricing.quote import percent
from dallah.shop.refusal import Refusal
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import form_page, submitted
from dallah.web.backoffice.listing import page_of
from dallah.web.backoffice.sales.forms import SaleForm
from dallah.web.backoffice.sales.period import period_badge, period_words


def sale_list(request: StaffRequest) -> TemplateResponse:
    sales = Sale.objects.annotate(size=Count("products")).prefetch_related("categories")
    page = page_of(request, sales.order_by("-pk"))
    rows = [
        {
            "sale": sale,
            "percent": percent(sale.rate),
            "categories": _(", ").join(each.label for each in sale.categories.all()),
            "period": period_words(sale.starts, sale.ends),
            "badge": period_badge(sale.starts, sale.ends),
        }
        for sale in page
    ]
    context = {"title": _("Scheduled sales"), "page": page, "rows": rows}
    return TemplateResponse(request, "backoffice/sales/list.html", context)


def edit(request: StaffRequest, sale_id: int | None = None) -> HttpResponse:
    sale = Sale() if sale_id is None else get_object_or_404(Sale, pk=sale_id)
    size = sale.products.count() if sale.pk else 0
    shown = {"title": sale.name or _("Add a sale"), "sale_id": sale_id, "size": size}
    form = SaleForm(request.store, sale, **submitted(request))
    if form.is_valid():
        form.apply_to(sale)
        try:
            save_sale(sale, form.cleaned_data["categories"])
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            messages.success(request, _("“%(name)s” has been saved.") % {"name": sale.name})
            if "choose" in request.POST or not (size or form.cleaned_data["categories"]):
                return redirect("admin:sale_products", sale.pk)
            return redirect("admin:sales")
    return form_page(request, "backoffice/sales/edit.html", form, **shown)


def delete(request: StaffRequest, sale_id: int) -> HttpResponse:
    sale = get_object_or_404(Sale, pk=sale_id)
    if request.method != "POST":
        context = {
            "name": sale.name,
            "consequence": _("Its products go back to their prices at once. Past orders stay."),
            "back": reverse("admin:sale", args=[sale.pk]),
        }
        return TemplateResponse(request, "backoffice/confirm_delete.html", context)
    delete_sale(sale.pk)
    messages.success(request, _("“%(name)s” has been deleted.") % {"name": sale.name})
    return redirect("admin:sales")
