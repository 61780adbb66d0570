"""Mail about a new order."""

from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _
from django_tasks import task

from dallah.infra.mail import send_mail
from dallah.infra.public_url import public_url
from dallah.shop.accounts.models import User
from dallah.shop.accounts.roles import Role
from dallah.shop.orders.models import Order
from dallah.shop.store.models import Store, current_store


def announce_order(order: Order) -> None:
    """Two jobs, so that retrying one message does not repeat the other."""
    if order.email:
        mail_buyer.enqueue(str(order.id))
    mail_merchant.enqueue(str(order.id))


@task()
def mail_buyer(order_id: str) -> None:
    order, store = Order.objects.get(pk=order_id), current_store()
    with translation.override(order.language):
        _send(
            order,
            store,
            key=f"order-{order.id}-buyer",
            to=[order.email],
            reply_to=store.email,
            subject=_("We have your order %(number)s") % {"number": order.number},
            heading=_("Thank you, %(name)s") % {"name": order.name},
            message=_("We have your order, and will contact you to confirm it before it ships."),
            button=_("Follow your order"),
            path=order.path,
        )


@task()
def mail_merchant(order_id: str) -> None:
    """To the shop's address, or else to its owners."""
    order, store = Order.objects.get(pk=order_id), current_store()
    owners = User.objects.filter(role=Role.OWNER, is_active=True)
    recipients = [store.email] if store.email else [owner.email for owner in owners]
    if not recipients:
        return
    with translation.override("ar"):
        subject = _("New order %(number)s") % {"number": order.number}
        _send(
            order,
            store,
            key=f"order-{order.id}-merchant",
            to=recipients,
            reply_to=order.email,
            subject=subject,
            heading=subject,
            message=_("A new order is waiting for you to confirm it."),
            button=_("Open the order"),
            path=f"/admin/orders/order/{order.id}/change/",
        )


def _send(
    order: Order,
    store: Store,
    *,
    key: str,
    to: list[str],
    reply_to: str,
    subject: str,
    path: str,
    **wording: str,
) -> None:
    context = {
        "order": order,
        "lines": list(order.lines.all()),
        "store": store,
        "language": translation.get_language(),
        "url": public_url() + path,
        **wording,
    }
    send_mail(
        key=key,
        sender_name=store.label,
        to=to,
        reply_to=reply_to,
        subject=f"{subject} · {store.label}",
        text=render_to_string("mail/order.txt", context, using="jinja2"),
        html=render_to_string("mail/order.html", context, using="jinja2"),
    )
