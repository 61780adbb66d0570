"""An order's page, invoices and confirmation button. Its secret link is the only credential."""

from datetime import datetime
from uuid import UUID

from django.db.models import TextChoices
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from dallah.shop.cash.unconfirmed import confirm_as_buyer
from dallah.shop.checkout.change_payment import alternatives
from dallah.shop.fulfilment.buyer_cancellation import buyer_may_cancel
from dallah.shop.messaging.models import message_settings
from dallah.shop.orders.buyer_messages import buyer_message
from dallah.shop.orders.models import CLOSED, UNCONFIRMED, Order, OrderEvent, OrderLine, Status
from dallah.shop.orders.phone_messages import awaits_answer
from dallah.shop.orders.queries import find_order_with_lines
from dallah.shop.orders.returns import requested_lines, returnable
from dallah.shop.orders.statement import statement_of
from dallah.shop.paths import order_path
from dallah.shop.payments.gateways import is_gateway
from dallah.shop.payments.gateways.base import Ineligible
from dallah.shop.payments.start import card_offers, payment_in_doubt
from dallah.shop.reviews.writing import reviewable
from dallah.shop.text import printable
from dallah.shop.unpaid.expiry import payment_deadline
from dallah.web.responses.downloads import invoice_download
from dallah.web.storefront.forms import same_origin, see_other
from dallah.web.storefront.page_renderer import PageRenderer
from dallah.web.storefront.recent_orders import has_secret, mark_as_seen, order_with_secret

# What `?payment=` can say of the buyer's last try.
PAYMENT_NEWS = {
    "unavailable": _("We could not open the payment page. Your order is safe: please try again."),
    "unpaid": _("The payment was not completed. You can try again."),
    "checking": _("We are checking your payment. If you have paid, reload this page in a minute."),
    "pending": _("Your payment is being processed, which can take a few days. Do not pay again."),
    "doubtful": _("Your payment does not match the order. Do not pay again: we will contact you."),
    "changed": _("Your order, or the ways to pay for it, have changed. Check it and try again."),
    Ineligible.Reason.NOT_APPROVED: _(
        "Sorry, instalments could not be approved for this purchase. "
        "Your order is safe: please choose another way to pay."
    ),
    Ineligible.Reason.TOO_HIGH: _(
        "Sorry, this amount is above your present limit for instalments. "
        "Your order is safe: please choose another way to pay."
    ),
    Ineligible.Reason.TOO_LOW: _(
        "Sorry, this amount is too small for instalments. "
        "Your order is safe: please choose another way to pay."
    ),
}


class PickupStep(TextChoices):
    READY = OrderEvent.READY_FOR_PICKUP, _("Ready for pickup")


_STEPS = (Status.PENDING, Status.CONFIRMED, Status.SHIPPED, PickupStep.READY, Status.DELIVERED)


def order_at(order_id: UUID, secret: str) -> Order:
    if order := order_with_secret(order_id, secret):
        return order
    raise Http404


@require_safe
def order_page(request: HttpRequest, order_id: UUID, secret: str) -> HttpResponse:
    order, lines = find_order_with_lines(order_id) or (None, None)
    if order is None or not has_secret(order, secret):
        raise Http404
    return render_order(request, order, lines=lines)


def render_order(
    request: HttpRequest,
    order: Order,
    *,
    lines: list[OrderLine] | None = None,
    refusal: str = "",
    errors: dict[str, str] | None = None,
    status: int = 200,
) -> HttpResponse:
    """`refusal` is said atop the page, and `errors` beside the fields that they name."""
    events = events_of(order)
    frame, statement = PageRenderer(request), statement_of(order, lines)
    card_amount, cards = card_offers(order, frame.around.checkout_config.methods)
    others = alternatives(order, frame.store)
    is_unpaid = order.due and order.status not in CLOSED
    doubt = payment_in_doubt(order) if is_unpaid and (cards or others or order.hold) else ""
    last_try = request.GET.get("payment", "")
    if refused_by := request.GET.get("by"):  # the order's plain link offers it again
        cards = [(method, why) for method, why in cards if method.code != refused_by]
    response = frame.render(
        "order.html",
        status=status,
        here=order_path(order.id, order.secret, "ar"),
        refusal=refusal,
        typed={"short_address": printable(request.POST.get("short_address", ""))[:1000]},
        errors=errors or {},
        first_error=next(iter(errors or ()), None),
        short_address_added="address-added" in request.GET and bool(order.short_address),
        cards=[] if doubt else cards,
        card_amount=card_amount,
        alternatives=[] if doubt else others,
        deadline=None if doubt else payment_deadline(order),
        by_card=is_gateway(order.payment_method),
        payment_news=PAYMENT_NEWS.get(doubt or last_try) if is_unpaid else None,
        order=order,
        news=buyer_message(order, OrderEvent.HELD if order.hold else order.status, order.due),
        lines=statement.lines,
        statement=statement,
        documents=order.invoices.all() if order.invoiced_at else (),
        asked_to_confirm=order.status == Status.PENDING
        and not (order.paid or order.hold)
        and any(event.kind == OrderEvent.REMINDED for event in events),
        is_asked_by_phone=frame.store.sends_messages
        and awaits_answer(order)
        and "confirm" not in message_settings().muted,
        is_closed=order.status in CLOSED,
        steps=steps_of(order, events),
        may_cancel=buyer_may_cancel(order) and not doubt,
        may_review=bool(reviewable(order, frame.store)),
        may_return=bool(returnable(order)),
        return_news=_return_news(order, events),
        return_lines=requested_lines(order),
    )
    return mark_as_seen(request, response, order)


def events_of(order: Order) -> list[OrderEvent]:
    return list(order.events.all()) if order.version > 1 else []  # the first only says "placed"


def steps_of(order: Order, events: list[OrderEvent]) -> list[tuple[TextChoices, datetime | None]]:
    """Return the steps of an open order, each with the time at which it was reached."""
    if order.status in CLOSED:
        return []
    reached = {Status.PENDING.value: order.created_at}
    for event in events:
        if event.kind != Status.SHIPPED or event.kind not in reached:  # or its tracking changed
            reached[event.kind] = event.created_at
        if event.kind == OrderEvent.DELIVERY_UNDONE:
            del reached[Status.DELIVERED]
    if order.status in UNCONFIRMED:  # it was confirmed before its method changed
        reached.pop(Status.CONFIRMED, None)
    # Staff may hand a pickup order over without ever marking it as ready.
    was_skipped = Status.DELIVERED in reached and PickupStep.READY not in reached
    applies = {
        Status.SHIPPED: order.goes_by_courier,
        PickupStep.READY: order.is_pickup and not was_skipped,
    }
    steps = [each for each in _STEPS if applies.get(each, True)]
    return [(each, reached.get(each)) for each in steps]


def _return_news(order: Order, events: list[OrderEvent]) -> str:
    """Return the last word on a return request that is open or was declined."""
    last = next((each for each in reversed(events) if each.kind in OrderEvent.ABOUT_RETURNS), None)
    if last is None or order.status in CLOSED:
        return ""
    if order.return_state or last.kind == OrderEvent.RETURN_DECLINED:
        return buyer_message(order, last.kind, text=last.text).message
    return ""


@same_origin
@require_POST
def confirm(request: HttpRequest, order_id: UUID, secret: str) -> HttpResponse:
    confirm_as_buyer(order_at(order_id, secret).pk)
    return see_other(request.path.removesuffix("/confirm"))


@require_safe
def invoice_pdf(request: HttpRequest, order_id: UUID, secret: str, number: int) -> HttpResponse:
    documents = order_at(order_id, secret).invoices.all()
    return invoice_download(get_object_or_404(documents, number=number))
