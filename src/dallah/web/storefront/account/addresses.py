from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from dallah.shop.checkout.buyer import validate_buyer
from dallah.shop.checkout.choices import country_or_first, served_countries
from dallah.shop.customers.addresses import ADDRESS_FIELDS, delete_address, save_address
from dallah.shop.customers.models import Address, Customer
from dallah.shop.paths import local
from dallah.shop.pricing.queries import active_rates
from dallah.shop.store.models import current_store
from dallah.web.storefront.account.pages import form_page, own_page
from dallah.web.storefront.checkout_form import buyer_of, city_field, read_form
from dallah.web.storefront.forms import see_other


@own_page
def edit(request: HttpRequest, customer: Customer, address_id: int | None = None) -> HttpResponse:
    def submit() -> HttpResponse | None:
        if "update" in request.POST:  # another country was chosen
            return None
        # The first release's form names its country in the URL, and calls the district optional.
        needs_district = "country_code" in request.POST
        buyer = validate_buyer(
            buyer_of(typed),
            country,
            needs_district=needs_district,
            needs_short_address=needs_district and not has_own_drivers,
        )
        save_address(customer, buyer, replacing=address_id)
        return see_other(local("/account"))

    stored = customer.addresses.filter(pk=address_id or 0).first()
    is_gone = address_id is not None and stored is None
    if is_gone and request.method != "POST":  # a POST comes back with the reason and what was typed
        raise Http404
    address = stored or Address(name=customer.name)
    rates = active_rates()
    countries = served_countries(rates, current_store())
    wanted = request.POST.get("country_code") or request.GET.get("country", address.country_code)
    country = country_or_first(wanted, countries)
    has_own_drivers = any(r.by_own_drivers and r.country_code == country.code for r in rates)
    typed = read_form(request.POST)
    if request.method != "POST":
        typed |= {name: getattr(address, name) for name in ADDRESS_FIELDS}
    shown = {
        "countries": countries,
        "country": country,
        "cities": city_field(country, typed),
        "has_own_drivers": has_own_drivers,
        "is_new": address_id is None,
    }
    response = form_page(request, "address.html", submit, typed, **shown)
    if is_gone:
        response.status_code = 404
    return response


@own_page
@require_POST
def delete(request: HttpRequest, customer: Customer, address_id: int) -> HttpResponse:
    delete_address(customer, get_object_or_404(customer.addresses, pk=address_id).pk)
    return see_other(local("/account"))
