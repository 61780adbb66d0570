"""What entering and editing an order both show."""

from django.template.response import TemplateResponse
from django.utils import timezone

from dallah.shop.catalog.offer import offer_for
from dallah.shop.checkout.place_order import fingerprint
from dallah.shop.pricing.quote import Quote
from dallah.shop.pricing.totals import total_rows
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import form_page
from dallah.web.backoffice.orders.entry.basket import Basket, products_for
from dallah.web.backoffice.orders.entry.forms import EditForm


def entry_page(
    request: StaffRequest, form: EditForm, basket: Basket, priced: Quote, **more: object
) -> TemplateResponse:
    search = "" if "add" in request.POST else request.POST.get("q", "")
    now, prices = timezone.now(), {line.item.pk: line.unit_price for line in priced.lines}
    for problem in basket.problems if form.is_bound else ():
        form.add_error(None, problem)
    return form_page(
        request,
        "backoffice/orders/entry.html",
        form,
        lines=[(line, prices.get(line.item.pk)) for line in basket.lines],
        search=search,
        found=[(item, offer_for(item, now).price) for item in products_for(search)],
        totals=total_rows(priced) if priced.lines else [],
        seen=fingerprint(priced),
        **more,
    )
