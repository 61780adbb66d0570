from functools import partial
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from dallah.shop.checkout.edit_order import edit_order, items_allowed, requote
from dallah.shop.checkout.place_order import fingerprint
from dallah.shop.checkout.terms import choose_rate
from dallah.shop.orders.models import Order
from dallah.shop.refusal import Refusal
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import submitted
from dallah.web.backoffice.orders.entry.basket import Basket, typed_lines
from dallah.web.backoffice.orders.entry.forms import BUYER, EditForm
from dallah.web.backoffice.orders.entry.page import entry_page


def edit(request: StaffRequest, order_id: UUID) -> HttpResponse:
    order = get_object_or_404(Order.objects.prefetch_related("lines"), pk=order_id)
    if why := _objection(request, order):
        messages.error(request, why)
        return redirect("admin:order", order.pk)
    initial = {name: getattr(order, name) for name in BUYER}
    initial |= {"city": order.city_label, "shipping": order.shipping_rate_id}
    form = EditForm(request.store, initial=initial, **submitted(request))
    among = items_allowed(order)
    basket = Basket(typed_lines(request.POST) if form.is_bound else _lines_of(order), among)
    rate, offered, _refusal = choose_rate(
        form.rates, form.country, form.typed("city"), form.rate_id
    )
    priced_with = partial(requote, order, basket.items, request.store)
    priced = priced_with(rate)
    form.offer_rates([(each, priced_with(each).shipping) for each in offered])
    if form.is_valid() and "save" in request.POST and not basket.problems:
        if request.POST.get("seen") != fingerprint(priced):
            form.add_error(None, _("The total has changed. Check it, then send the form again."))
        elif _save(request, order, form, basket):
            messages.success(request, _("The order has been changed."))
            return redirect("admin:order", order.pk)
    gone = [] if form.is_bound else basket.problems
    return entry_page(
        request, form, basket, priced, order=order, gone=gone, title=_("Edit the order")
    )


def _objection(request: StaffRequest, order: Order) -> str:
    if not order.is_editable:
        return _("The order has been invoiced or closed, so it cannot be edited.")
    if request.method == "POST" and request.POST.get("version") != str(order.version):
        return _("The order has changed since you opened it. Check it and try again.")
    return ""


def _lines_of(order: Order) -> dict[str, str]:
    """By today's SKUs, which may have been renamed since."""
    lines = order.lines.all()
    items = items_allowed(order).filter(pk__in=[line.variant_id for line in lines])
    skus = dict(items.values_list("pk", "sku"))
    return {skus.get(line.variant_id, line.sku): str(line.quantity) for line in lines}


def _save(request: StaffRequest, order: Order, form: EditForm, basket: Basket) -> bool:
    try:
        edit_order(
            order.pk,
            lines=basket.skus,
            buyer=form.buyer,
            shipping=form.rate_id,
            actor=request.user.email,
            version=order.version,
        )
    except Refusal as refusal:
        form.refuse(refusal)
    return not form.errors
