"""A WhatsApp link that opens a chat with the buyer, with the order's news ready to send."""

from urllib.parse import quote

from django.utils import translation
from django.utils.translation import gettext as _

from dallah.infra.public_url import public_url
from dallah.shop.orders.models import Order, Status
from dallah.shop.orders.wording import news_of
from dallah.shop.store.models import Store


def whatsapp_link(order: Order, store: Store, kind: str) -> str:
    """`kind` is as for `news_of`. An erased order has no link."""
    if not order.phone:
        return ""
    with translation.override(order.language):
        news = news_of(order, kind, order.due)
        lines = [f"{news.subject} · {store.label}", news.message]
        if kind == Status.SHIPPED and (order.carrier or order.tracking_number):
            lines.append(
                " ".join(f"{_('Tracking')}: {order.carrier} {order.tracking_number}".split())
            )
    text = "\n".join([*lines, public_url() + order.path])
    return f"https://wa.me/{order.phone.removeprefix('+')}?text={quote(text, safe='')}"
