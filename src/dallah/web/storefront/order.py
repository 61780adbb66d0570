"""An order's page, which whoever has its link may see."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from dallah.shop.orders.models import Order, Status
from dallah.web.storefront.frame import Frame

_STEPS = (Status.PENDING, Status.CONFIRMED, Status.SHIPPED, Status.DELIVERED)


@require_safe
def order_page(request: HttpRequest, order_id: UUID, secret: str) -> HttpResponse:
    order = Order.objects.filter(pk=order_id).first()
    if order is None or not constant_time_compare(order.secret, secret):
        raise Http404
    reached = {event.kind: event.created_at for event in order.events.all()}
    return Frame(request).render(
        "order.html",
        order=order,
        lines=list(order.lines.all()),
        steps=[(status, reached.get(status)) for status in _STEPS],
    )
