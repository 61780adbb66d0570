"""The jobs that send mail about an order."""

import logging
from uuid import UUID

from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_tasks import task

from dallah.infra.mail.sending import send_mail
from dallah.infra.network.public_url import public_url
from dallah.shop.accounts.models import User
from dallah.shop.accounts.roles import Role
from dallah.shop.orders.buyer_messages import BuyerMessage, event_message
from dallah.shop.orders.models import Order, OrderLine, Status
from dallah.shop.orders.queries import event_facts, find_order_with_lines
from dallah.shop.orders.statement import statement_of
from dallah.shop.store.models import Store, current_store

log = logging.getLogger(__name__)

_MERCHANT_NEWS = {
    "new": (gettext_lazy("New order %(number)s"), gettext_lazy("A new order is waiting for you.")),
    "paid": (
        gettext_lazy("Order %(number)s has been paid"),
        gettext_lazy("The buyer has paid by card."),
    ),
    "method-changed": (
        gettext_lazy("Order %(number)s will be paid in another way"),
        gettext_lazy("The buyer has chosen another way to pay."),
    ),
    "address-added": (
        gettext_lazy("The buyer has added the national address to order %(number)s"),
        gettext_lazy("The order is already on a courier's sheet. Give the courier this address."),
    ),
    "cancelled": (
        gettext_lazy("The buyer has cancelled order %(number)s"),
        gettext_lazy("Do not send it. If it was paid for, open it and pay back what is owed."),
    ),
    "cancel-asked": (
        gettext_lazy("The buyer asks to cancel order %(number)s"),
        gettext_lazy(
            "It has been paid for or handed over, so it was not cancelled. Contact the buyer."
        ),
    ),
    "return-requested": (
        gettext_lazy("A return request for order %(number)s"),
        gettext_lazy("The buyer asks to return items. Open the order to accept or decline."),
    ),
    "part-paid": (
        gettext_lazy("Order %(number)s is only part paid"),
        gettext_lazy("The order changed while the buyer was paying by card, so some is still due."),
    ),
    "check-payment": (
        gettext_lazy("Check the payment for order %(number)s"),
        gettext_lazy(
            "The gateway may hold money that is not recorded. The order's timeline says why."
        ),
    ),
    "check-parcel": (
        gettext_lazy("Check the parcel of order %(number)s"),
        gettext_lazy(
            "Its booking with the carrier needs your attention. The order's page says why."
        ),
    ),
    "overpaid": (
        gettext_lazy("Order %(number)s has money to refund"),
        gettext_lazy(
            "Money arrived that this order no longer needs. Refund it, or contact the buyer."
        ),
    ),
    "refunded-outside": (
        gettext_lazy("Order %(number)s was refunded at the gateway"),
        gettext_lazy(
            "The refund has been recorded. If the order had not left, it has been stopped."
        ),
    ),
    "dispute-open": (
        gettext_lazy("The payment for order %(number)s is disputed"),
        gettext_lazy("Answer the dispute in the gateway's dashboard before its deadline."),
    ),
    "dispute-lost": (
        gettext_lazy("The dispute over order %(number)s was lost"),
        gettext_lazy("The bank has returned the money to the customer."),
    ),
    "refund-failed": (
        gettext_lazy("The refund for order %(number)s failed"),
        gettext_lazy("The buyer has not had the money back. Open the order to try again."),
    ),
}


@task()
def mail_buyer(order_id: str, position: int) -> None:
    """Tell the buyer of one event on the order's timeline."""
    order, lines = _order(order_id)
    with translation.override(order.language):
        news = event_message(order, *event_facts(order, position))
        _send_to_buyer(order, lines, news, f"buyer-{position}")


@task()
def mail_order_link(order_id: str, occasion: str) -> None:
    """Send the buyer the order's link again. `occasion` distinguishes repeated requests."""
    order, lines = _order(order_id)
    with translation.override(order.language):
        news = BuyerMessage(
            _("The link to your order %(number)s") % {"number": order.number},
            _("Here is the link to your order. If you did not ask for it, ignore this message."),
        )
        _send_to_buyer(order, lines, news, f"link-{occasion}")


@task()
def mail_merchant(order_id: str, about: str = "new", occasion: int | None = None) -> None:
    """Mail the shop's address, or else its owners. `occasion` distinguishes repeated notices."""
    (order, lines), store = _order(order_id), current_store()
    recipients = [store.email] if store.email else _owners()
    if not recipients:
        log.warning("Nobody was mailed about order %s: the shop has no owner yet.", order.number)
        return
    with translation.override("ar"):
        subject, message = _MERCHANT_NEWS[about]
        _send(
            order,
            lines,
            store,
            BuyerMessage(subject % {"number": order.number}, str(message)),
            key=f"order-{order.id}-merchant-{about}" + (f"-{occasion}" if occasion else ""),
            to=recipients,
            reply_to=order.email,
            button=_("Open the order"),
            path=f"/admin/orders/order/{order.id}/change/",
        )


def reply_address(store: Store) -> str:
    """Return where shoppers' replies go: the shop's address, or else its first owner's."""
    return store.email or next(iter(_owners()), "")


def _send_to_buyer(order: Order, lines: list[OrderLine], news: BuyerMessage, key: str) -> None:
    if not order.email:  # erased since
        return
    store, is_unpaid = current_store(), order.status == Status.AWAITING_PAYMENT
    _send(
        order,
        lines,
        store,
        news,
        key=f"order-{order.id}-{key}",
        to=[order.email],
        reply_to=reply_address(store),
        button=_("Finish your order") if is_unpaid else _("Follow your order"),
        path=order.path,
    )


def _order(order_id: str) -> tuple[Order, list[OrderLine]]:
    if found := find_order_with_lines(UUID(order_id)):
        return found
    raise Order.DoesNotExist(f"There is no order {order_id}.")


def _owners() -> list[str]:
    owners = User.objects.filter(role=Role.OWNER, is_active=True).order_by("pk")
    return list(owners.values_list("email", flat=True))


def _send(
    order: Order,
    lines: list[OrderLine],
    store: Store,
    news: BuyerMessage,
    *,
    key: str,
    to: list[str],
    reply_to: str,
    button: str,
    path: str,
) -> None:
    statement = statement_of(order, lines)
    context = {
        "order": order,
        "lines": statement.lines,
        "statement": statement,
        "store": store,
        "language": translation.get_language(),
        "url": public_url() + path,
        "heading": news.subject,
        "message": news.message,
        "button": button,
    }
    send_mail(
        key=key,
        sender_name=store.label,
        to=to,
        reply_to=reply_to,
        subject=f"{news.subject} · {store.label}",
        text=render_to_string("mail/order.txt", context, using="jinja2"),
        html=render_to_string("mail/order.html", context, using="jinja2"),
    )
