from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from dallah.shop.geography.countries import countries
from dallah.shop.pricing.edit_rates import delete_rate, save_rate
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.refusal import Refusal
from dallah.shop.store.editing import editing_store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import form_page, submitted
from dallah.web.backoffice.shipping.forms import RateForm
from dallah.web.backoffice.shipping.wording import cost_words, gap_words, place_words


def rate_list(request: StaffRequest) -> TemplateResponse:
    store, rates = request.store, list(ShippingRate.objects.order_by("position", "pk"))
    home_first = sorted(countries().values(), key=lambda each: each.code != store.country_code)
    rows = [
        {
            "country": country.label,
            "rate": rate,
            "cost": cost_words(rate, store.currency),
            "places": place_words(rate),
        }
        for country in home_first
        for rate in rates
        if rate.country_code == country.code
    ]
    context = {
        "title": _("Shipping"),
        "rows": rows,
        "countries": home_first,
        "gap": gap_words(rates, store.country),
    }
    return TemplateResponse(request, "backoffice/shipping/list.html", context)


def edit(request: StaffRequest, rate_id: int | None = None) -> HttpResponse:
    rate = _new_rate(request) if rate_id is None else get_object_or_404(ShippingRate, pk=rate_id)
    shown = {
        "title": rate.label or _("Add a shipping rate"),
        "rate_id": rate_id,
        "country": countries()[rate.country_code],
    }
    form = RateForm(request.store, rate, **submitted(request))
    if form.is_valid():
        form.apply_to(rate)
        try:
            with editing_store() as store:
                form.check_currency(store)
                save_rate(rate)
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            messages.success(request, _("“%(name)s” has been saved.") % {"name": rate.label})
            return redirect("admin:shipping")
    return form_page(request, "backoffice/shipping/edit.html", form, **shown)


def delete(request: StaffRequest, rate_id: int) -> HttpResponse:
    rate = get_object_or_404(ShippingRate, pk=rate_id)
    if request.method != "POST":
        others = list(ShippingRate.objects.exclude(pk=rate.pk))
        consequence = _("Customers can no longer choose it. Past orders keep their fee.")
        home = request.store.country
        if rate.country_code == home.code and gap_words(others, home):
            gap = _("Without it, some or all customers in %(country)s cannot order.")
            consequence += " " + gap % {"country": home.label}
        back = reverse("admin:rate", args=[rate.pk])
        context = {"name": rate.label, "consequence": consequence, "back": back}
        return TemplateResponse(request, "backoffice/confirm_delete.html", context)
    delete_rate(rate.pk)
    messages.success(request, _("“%(name)s” has been deleted.") % {"name": rate.label})
    return redirect("admin:shipping")


def _new_rate(request: StaffRequest) -> ShippingRate:
    code = request.GET.get("country", request.store.country_code)
    if code not in countries():
        raise Http404
    return ShippingRate(country_code=code)
