"""Drawing the checkout: the cart's price, the choices on offer, and what has been typed."""

from collections.abc import Callable

from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from markupsafe import Markup

from dallah.shop.cart.contents import CartContents
from dallah.shop.cart.drafts import save_draft
from dallah.shop.checkout.business import BUSINESS_FIELDS, invoices_businesses
from dallah.shop.checkout.choices import country_or_first, price_choices, served_countries
from dallah.shop.checkout.place_order import fingerprint
from dallah.shop.checkout.queries import CheckoutConfig
from dallah.shop.customers.models import Address
from dallah.shop.customers.order_consent import CHECKOUT_WORDING
from dallah.shop.money import format_money
from dallah.shop.pages.models import ContentPage
from dallah.web.rendering.theme import theme_templates
from dallah.web.storefront.account.prefill import (
    address_values,
    last_business,
    remembered_details,
    with_draft,
)
from dallah.web.storefront.checkout_form import (
    FIELDS,
    OTHER_CITY,
    CityField,
    Typed,
    as_draft,
    choices_of,
    city_field,
    city_of,
)
from dallah.web.storefront.cookies import customer_of, show_count
from dallah.web.storefront.forms import whole_number
from dallah.web.storefront.page_renderer import PageRenderer

POLICY_SLUGS = ("terms", "returns", "privacy", "shipping")
# The fields that the template draws together, in `cached_while_blank`.
_GROUPS = {
    "contact": ("name", "phone", "email"),
    "place": ("city", "other_city", "district", "line1", "short_address"),
    "business": ("is_business", *BUSINESS_FIELDS),
    "note": ("note",),
}
_FIELD_TEMPLATES = frozenset(
    f"storefront/{name}.html" for name in ("checkout", "address_fields", "business_fields")
)
_blank_fields: dict[tuple[object, ...], str] = {}


class CheckoutPage:
    """Templates, including those of themes, know this object as `form`."""

    def __init__(
        self,
        renderer: PageRenderer,
        config: CheckoutConfig,
        contents: CartContents,
        key: str,
        typed: Typed | None,
    ) -> None:
        """With nothing `typed` yet, the draft and the shopper's known details are filled in."""
        self._renderer, request = renderer, renderer.request
        self.request, self.contents, self.customer = request, contents, customer_of(request)
        self.config, self.coupon_notice, self._has_errors = config, "", False
        self._key = key  # the cart's `checkout_key`
        self.addresses = list(self.customer.addresses.all()) if self.customer else []
        known = self._known_details()
        self.is_remembered = bool(known) and not self.customer
        self.invoices_businesses = invoices_businesses(config.store)
        if self.customer and self.invoices_businesses and not typed:
            known |= last_business(self.customer)
        self.typed = typed or (
            dict.fromkeys(FIELDS, "")
            | with_draft(known, contents.draft)
            | {"coupon": contents.coupon}
        )
        self.chosen_address = self._asked_address() if self.addresses else None
        if self.chosen_address:
            self.typed |= address_values(self.chosen_address)
        self.countries = served_countries(config.rates, config.store)
        self.country = country_or_first(self.typed["country_code"], self.countries)
        self.city = city_of(self.typed)
        self._price()

    def _asked_address(self) -> Address | None:
        asked = whole_number(self.request.POST.get("address") or self.request.GET.get("address"))
        return next((each for each in self.addresses if each.pk == asked), None)

    def _known_details(self) -> Typed:
        if self.customer is None:
            return remembered_details(self.request)
        details = {"name": self.customer.name, "email": self.customer.email}
        details |= {"phone": self.customer.phone} if self.customer.phone else {}
        return details | address_values(self.addresses[0]) if self.addresses else details

    def _price(self) -> None:
        self.choices = choices_of(self.typed)
        self.offered = price_choices(
            self.contents.items,
            self.config.store,
            timezone.now(),
            self.choices,
            rates=self.config.rates,
            country=self.country,
            city=self.city,
            ways_to_pay=self.config.methods,
            offers=self.contents.quote.offers,
        )
        self.refusals = {refusal.field: str(refusal) for refusal in self.offered.refusals}

    @property
    def cities(self) -> CityField:
        return city_field(self.country, self.typed)

    @property
    def city_options(self) -> Markup:
        return self.cities.options

    @property
    def is_pickup(self) -> bool:
        return bool(self.offered.quote.rate and self.offered.quote.rate.is_pickup)

    def cached_while_blank(self, group: str, *settings: object, caller: Callable[[], str]) -> str:
        """Draw a `{% call %}` block of fields, only once for all shoppers who have left it blank.

        The block may depend only on its fields, the language, the country and `settings`. A theme
        could show anything there, so its fields are always drawn.
        """
        is_blank = not (self._has_errors or any(map(self.typed.get, _GROUPS[group])))
        if not is_blank or not _FIELD_TEMPLATES.isdisjoint(theme_templates()):
            return caller()
        key = (group, get_language(), self.country.code, *settings)
        if key not in _blank_fields:
            _blank_fields[key] = caller()
        return _blank_fields[key]

    def drop_coupon(self, reason: str) -> None:
        """Take a refused coupon out of the form and the total, and say so atop the page."""
        sentence = _("The coupon “%(code)s” was not applied.") % {"code": self.typed["coupon"][:60]}
        self.coupon_notice, self.typed["coupon"] = f"{sentence} {reason}", ""
        self._price()

    def keep(self) -> None:
        """Keep the form with the cart. Only a good coupon is stored, so that none is guessed so."""
        code = self.offered.quote.coupon_code
        if "coupon" in self.refusals and self.typed["coupon"] == self.contents.coupon:
            code = self.contents.coupon  # it has lapsed, and the next page must still say so
        save_draft(self.contents.token, as_draft(self.typed), coupon=code)

    def remarks(self) -> dict[str, str]:
        """Say, by field, what has replaced a choice that no longer fits."""
        found, quote, method = {}, self.offered.quote, self.offered.method
        if "shipping" in self.refusals and quote.rate:
            fee = format_money(quote.shipping, quote.currency) if quote.shipping else _("Free")
            found["shipping"] = _("Delivery to this address is by “%(name)s”: %(fee)s.") % {
                "name": quote.rate.label,
                "fee": fee,
            }
        elif "shipping" in self.refusals:
            found["shipping"] = self.refusals["shipping"]
        if "payment" in self.refusals and method:
            instead = _("“%(name)s” is now chosen.") % {"name": method.label}
            found["payment"] = f"{self.refusals['payment']} {instead}"
        return found

    def render(
        self,
        *,
        status: int = 200,
        errors: dict[str, str] | None = None,
        notice: str = "",
        changed: bool = False,
    ) -> HttpResponse:
        seen, errors = fingerprint(self.offered.quote), dict(errors or {})
        refused = bool(errors)
        for field, message in self.refusals.items():
            if field == "coupon" or (field == "city" and self.city):
                errors.setdefault(field, message)
        self._has_errors = bool(errors)
        notices = (self.contents.withdrawn_notice, self.coupon_notice, notice)
        response = self._renderer.render(
            "checkout.html",
            status=status,
            form=self,
            contents=self.contents,
            terms=self.offered,
            pictures=self.contents.pictures,
            key=self._key,
            seen=seen,
            # Whatever the refusal, a form that comes back with another total must say so.
            changed=changed or (status != 200 and self.request.POST.get("seen") != seen),
            typed=self.typed,
            errors=errors,
            remarks=self.remarks(),
            refused=refused,
            first_error=next((name for name in FIELDS if name in errors), None),
            notice=" ".join(filter(None, notices)),
            other_city=OTHER_CITY,
            marketing_wording=CHECKOUT_WORDING,
            policies=_policies(self._renderer.around.page_links),
        )
        is_shown = self.request.COOKIES.get("cart_count") == str(self.contents.count)
        return response if is_shown else show_count(response, self.contents.count)


def _policies(pages: list[ContentPage]) -> list[ContentPage]:
    """Without both terms and returns under their usual slugs, any page could be one of them."""
    policies = [page for page in pages if page.slug in POLICY_SLUGS]
    return policies if {"terms", "returns"} <= {page.slug for page in policies} else pages
