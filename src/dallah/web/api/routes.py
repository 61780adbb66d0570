"""The API's routers, and the handlers that turn exceptions into problem JSON."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import ObjectDoesNotExist
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.utils.translation import gettext as _
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, AuthorizationError, HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema

from dallah.shop.catalog.stock import OutOfStock
from dallah.shop.checkout.buyer import BadDetails
from dallah.shop.checkout.order_limits import TooManyOrders
from dallah.shop.geography.national_address import PARTS
from dallah.shop.refusal import BadInput, Refusal
from dallah.web.api import (
    brands,
    orders,
    products,
    quotes,
    staff_brands,
    staff_categories,
    staff_invoices,
    staff_order_actions,
    staff_orders,
    staff_products,
    staff_settings,
    staff_shipments,
    staff_stock,
    staff_variants,
    staff_zatca,
)
from dallah.web.api.access import acting_as_token
from dallah.web.responses.problem_json import problem

_IN_BODY = {
    **{name: f"customer.{name}" for name in ("name", "phone", "email")},
    **{name: f"address.{name}" for name in ("city", "district", "line1", "short_address")},
    "country_code": "address.country",
    **{
        f"business_{name}": f"business.{name}"
        for name in ("name", "vat_number", "national_address")
    },
    **{f"business_{part}": f"business.national_address.{part}" for part in PARTS},
}


def refusal_problem(refusal: Refusal) -> HttpResponse:
    if isinstance(refusal, OutOfStock):
        return problem(409, refusal.code, str(refusal), sku=refusal.sku, available=refusal.left)
    if isinstance(refusal, BadInput):
        messages = {refusal.field: str(refusal)}
        if isinstance(refusal, BadDetails):
            messages = {_IN_BODY.get(name, name): text for name, text in refusal.errors.items()}
        errors = [{"field": name, "message": text} for name, text in messages.items()]
        return problem(422, refusal.code, str(refusal), errors=errors)
    return problem(429 if isinstance(refusal, TooManyOrders) else 409, refusal.code, str(refusal))


class _Api(NinjaAPI):
    """Builds its schema once, since that takes 150 ms and anyone may ask for it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._schemas: dict[str | None, OpenAPISchema] = {}

    def get_openapi_schema(
        self, *, path_prefix: str | None = None, path_params: dict[str, Any] | None = None
    ) -> OpenAPISchema:
        if path_prefix not in self._schemas:
            self._schemas[path_prefix] = super().get_openapi_schema(
                path_prefix=path_prefix, path_params=path_params
            )
        return self._schemas[path_prefix]


api = _Api(
    title="Dallah",
    version="1",
    description="Amounts are decimal strings. Errors are application/problem+json with a `code`.",
    docs_url=None,  # an interactive page would need scripts that the CSP forbids
    urls_namespace="api",
)


def _without_blanks(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Drop empty query parameters, so that `?limit=&cursor=` uses the defaults."""

    @wraps(view)
    def wrapped(request: HttpRequest, *args: object, **kwargs: object) -> HttpResponse:
        given = [(name, each) for name, values in request.GET.lists() for each in values if each]
        request.GET = QueryDict(urlencode(given))
        return view(request, *args, **kwargs)

    return wrapped


api.add_decorator(_without_blanks, mode="view")
api.add_decorator(acting_as_token)
api.add_router("/products", products.router)
api.add_router("/brands", brands.router)
api.add_router("/orders", orders.router)
api.add_router("/staff/products", staff_products.router)
api.add_router("/staff/brands", staff_brands.router)
api.add_router("/staff/categories", staff_categories.router)
api.add_router("/staff/stock-moves", staff_stock.router)
api.add_router("/staff/settings", staff_settings.router)
api.add_router("/staff/variants", staff_variants.router)
api.add_router("/staff/orders", staff_orders.router)
api.add_router("/staff/orders", staff_order_actions.router)
api.add_router("/staff/orders", staff_invoices.router)
api.add_router("/staff/orders", staff_shipments.router)
api.add_router("/staff/zatca", staff_zatca.router)
api.add_router("/quotes", quotes.router)


@api.exception_handler(Refusal)
def _refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return refusal_problem(refusal)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    errors = [
        # A body's location starts with "body" and the handler's name for it.
        {
            "field": ".".join(map(str, each["loc"][2 if each["loc"][0] == "body" else 1 :])),
            "message": each["msg"],
        }
        for each in error.errors[:20]
    ]
    detail = "; ".join(f"{each['field'] or 'body'}: {each['message']}" for each in errors)
    return problem(422, BadInput.code, detail, errors=errors)


@api.exception_handler(HttpError)
def _http_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    if isinstance(error, AuthenticationError):
        detail = _("Send a valid token as “Authorization: Bearer TOKEN”.")
        response = problem(401, "unauthorized", detail)
        response["WWW-Authenticate"] = "Bearer"
        return response
    if isinstance(error, AuthorizationError):
        return problem(403, "forbidden", _("This token's role may not do that."))
    return problem(422, "invalid_json", _("The body is not valid JSON in UTF-8."))


@api.exception_handler(Http404)
@api.exception_handler(ObjectDoesNotExist)
def _missing(request: HttpRequest, error: Exception) -> HttpResponse:
    return problem(404, "not_found", _("Nothing is at this address."))
