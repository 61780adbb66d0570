"""An order's page, which whoever has its link may see."""

from uuid import UUID

from django.db.models import Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from dallah.shop.orders.models import CLOSED, Order, OrderEvent, Status
from dallah.shop.orders.queries import find_order, lines_of
from dallah.shop.orders.wording import news_of
from dallah.shop.payments.gateways import GATEWAYS
from dallah.shop.payments.models import Refund
from dallah.shop.payments.start import card_offers
from dallah.web.storefront.frame import Frame

# What `?payment=` can say of the buyer's last try.
PAYMENT_NEWS = {
    "unavailable": _("We could not open the payment page. Your order is safe: please try again."),
    "unpaid": _("The payment was not completed. You can try again."),
    "checking": _("We are checking your payment. If you have paid, reload this page in a minute."),
    "doubtful": _("Your payment does not match the order. Do not pay again: we will contact you."),
    "changed": _("Your order, or the ways to pay for it, have changed. Check it and try again."),
}
_STEPS = (Status.PENDING, Status.CONFIRMED, Status.SHIPPED, Status.DELIVERED)


def order_at(order_id: UUID, secret: str) -> Order:
    order = find_order(order_id)
    if order is None or not constant_time_compare(order.secret, secret):
        raise Http404
    return order


@require_safe
def order_page(request: HttpRequest, order_id: UUID, secret: str) -> HttpResponse:
    order = order_at(order_id, secret)
    events = order.events.all() if order.version > 1 else ()  # the first only says "placed"
    reached = {event.kind: event.created_at for event in events}
    reached[Status.PENDING] = order.created_at
    steps = [each for each in _STEPS if each != Status.SHIPPED or not order.is_pickup]
    frame = Frame(request)
    is_unpaid = order.due and order.status not in CLOSED
    last_try = request.GET.get("payment", "")
    return frame.render(
        "order.html",
        cards=[] if last_try == "doubtful" else card_offers(order, frame.store),
        by_card=order.payment_method in GATEWAYS,
        payment_news=PAYMENT_NEWS.get(last_try) if is_unpaid else None,
        refunded=_sent_back(order) if order.refunded else 0,
        order=order,
        news=news_of(order, order.status, order.due),
        lines=lines_of(order),
        documents=order.invoices.all() if order.invoiced_at else (),
        asked_to_confirm=order.status == Status.PENDING
        and not order.paid
        and OrderEvent.REMINDED in reached,
        steps=[] if order.status in CLOSED else [(each, reached.get(each)) for each in steps],
    )


def _sent_back(order: Order) -> int:
    """Not what is still on its way to a gateway, and may yet fail."""
    done = order.refunds.filter(state=Refund.State.DONE)
    return done.aggregate(sum=Sum("amount"))["sum"] or 0
