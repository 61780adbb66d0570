"""What a request is about, told from the parameters in its address."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.db.models import Model
from django.urls import reverse
from django.utils.translation import gettext as _

from dallah.shop.accounts.log import Subject, in_both
from dallah.shop.accounts.models import ApiToken, Invitation, User
from dallah.shop.catalog.models import Category, Product, Sale
from dallah.shop.orders.models import Order
from dallah.shop.pages.models import ContentPage
from dallah.shop.payments.models import Option
from dallah.shop.pricing.models import Coupon, ShippingRate
from dallah.shop.webhooks.models import Endpoint
from dallah.web.change_log.values import readable


class _Kind(NamedTuple):
    model: type[Model]
    page: str = ""  # takes the row's key
    name: Callable[[Any], str] = readable
    column: str = "pk"


def _order_name(order: Order) -> str:
    return _("Order %(number)s") % {"number": order.number}


# Nothing that is named by a buyer's details belongs here.
_KINDS = {
    "order_id": _Kind(Order, "order", _order_name),
    "product_id": _Kind(Product, "product"),
    "sku": _Kind(Product, "product", column="variants__sku"),
    "category_id": _Kind(Category, "category"),
    "sale_id": _Kind(Sale, "sale"),
    "coupon_id": _Kind(Coupon, "coupon"),
    "rate_id": _Kind(ShippingRate, "rate"),
    "page_id": _Kind(ContentPage, "page"),
    # The rest of its address may be a secret.
    "endpoint_id": _Kind(Endpoint, "webhook", lambda hook: urlsplit(hook.url).hostname or ""),
    "option_id": _Kind(Option, "manual_method"),
    "user_id": _Kind(User, "member"),
    "invitation_id": _Kind(Invitation),
    "token_id": _Kind(ApiToken, name=lambda token: token.name),
}


def row_of(parameters: Mapping[str, object]) -> Model | None:
    for name, value in parameters.items():
        if kind := _KINDS.get(name):
            return kind.model._default_manager.filter(**{kind.column: value}).first()
    return None


def subject_of(row: Model, *, linked: bool) -> Subject:
    kind = next(each for each in _KINDS.values() if isinstance(row, each.model))
    path = reverse(f"admin:{kind.page}", args=[row.pk]) if linked and kind.page else ""
    return Subject(in_both(lambda: kind.name(row)), path)
