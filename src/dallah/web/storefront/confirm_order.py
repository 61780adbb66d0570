"""The button with which a buyer answers the reminder to confirm a cash order."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from dallah.shop.cash.unconfirmed import confirm_as_buyer
from dallah.web.storefront.forms import same_origin, see_other
from dallah.web.storefront.order import order_at


@same_origin
@require_POST
def confirm(request: HttpRequest, order_id: UUID, secret: str) -> HttpResponse:
    confirm_as_buyer(order_at(order_id, secret).pk)
    return see_other(request.path.removesuffix("/confirm"))
