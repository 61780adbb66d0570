"""An order's page, which whoever has its link may see."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from dallah.shop.orders.models import CLOSED, Order, Status
from dallah.shop.orders.wording import news_of
from dallah.web.storefront.frame import Frame

_STEPS = (Status.PENDING, Status.CONFIRMED, Status.SHIPPED, Status.DELIVERED)


def order_at(order_id: UUID, secret: str) -> Order:
    order = Order.objects.filter(pk=order_id).first()
    if order is None or not constant_time_compare(order.secret, secret):
        raise Http404
    return order


@require_safe
def order_page(request: HttpRequest, order_id: UUID, secret: str) -> HttpResponse:
    order = order_at(order_id, secret)
    reached = {event.kind: event.created_at for event in order.events.all()}
    reached[Status.PENDING] = order.created_at
    steps = [each for each in _STEPS if each != Status.SHIPPED or not order.is_pickup]
    return Frame(request).render(
        "order.html",
        order=order,
        news=news_of(order, order.status, order.due),
        lines=list(order.lines.all()),
        steps=[] if order.status in CLOSED else [(each, reached.get(each)) for each in steps],
    )
