"""The routes that need a cart, an order, a link or a provider's event."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from django.contrib.staticfiles.storage import staticfiles_storage
from django.utils import timezone

from benchmarks.everything.cases.base import Case, Request, ShopScene
from benchmarks.everything.generate.buyers import RARE, buyer
from benchmarks.everything.generate.products import LARGEST, MANY_OPTIONS
from benchmarks.everything.outbox import run_here
from benchmarks.everything.providers import PHOTO
from dallah.shop.cart.models import Cart
from dallah.shop.catalog.models import Variant
from dallah.shop.customers.models import ConsentRecord
from dallah.shop.customers.unsubscribe import unsubscribe_url
from dallah.shop.design.previews import look_preview_path, preview_path
from dallah.shop.feeds.serving import ask_for_feeds
from dallah.shop.orders.models import Order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.pictures.jpeg import jpeg_url
from dallah.shop.pictures.models import Picture
from dallah.shop.pictures.uploads import add_picture
from dallah.shop.reminders.models import Reminder
from tests.support import shopping

ORDER = "/orders/{order_id}/{secret}"
MOVED = (302, 303)


def cases() -> Iterator[Case]:
    for name, prepare in REQUESTS.items():
        target, _, note = name.partition(", ")
        yield Case((target,), lambda s, prepare=prepare: [prepare(s)], note)


def get(s: ShopScene, url: str, shows: str = "", statuses: tuple[int, ...] = (200,)) -> Request:
    return Request(s.visitor, "GET", url, {}, statuses, shows)


def post(s: ShopScene, url: str, statuses: tuple[int, ...] = (303,), **data: object) -> Request:
    return Request(s.visitor, "POST", url, {"data": data}, statuses)


def _with_cart(s: ShopScene) -> ShopScene:
    """Put five products in the visitor's cart, one of them with 250 variants."""
    s.visitor.post("/cart/add", data=_largest())
    simple = Variant.objects.filter(choices=[], product__status="published", stock__quantity__gt=9)
    for product_id in simple.order_by("pk").values_list("product_id", flat=True)[:4]:
        shopping.add(s.visitor, product_id)
    return s


def _largest() -> dict[str, object]:
    chosen = {f"option{at}": values[-1] for at, values in enumerate(MANY_OPTIONS.values())}
    return {"product": LARGEST, **chosen}


def _check_out(s: ShopScene) -> Request:
    form = shopping.filled(_with_cart(s).visitor.get("/checkout"), payment="cod")
    return Request(s.visitor, "POST", "/checkout", {"data": form}, (303,))


def _invoice(s: ShopScene) -> Request:
    order = s.order_after(mark_paid)
    run_here("make_invoice_pdf")
    return get(s, f"{order.path}/invoices/{order.invoices.get().number}.pdf", "%PDF")


def _picture() -> Picture:
    picture = add_picture(PHOTO)
    run_here("resize_picture")
    picture.refresh_from_db()
    return picture


def _feed(s: ShopScene) -> Request:
    ask_for_feeds(["google"], fetching=True)
    return get(s, "/feeds/google.xml", "</rss>")


def _sold_out() -> int:
    return Variant.objects.filter(stock__quantity=0).values_list("pk", flat=True)[0]


def _reminder(s: ShopScene) -> str:
    _with_cart(s)
    cart = Cart.objects.latest("updated_at")
    s.visitor.cookies.clear()
    about = {"kind": "checkout", "state": "sent", "token": "reminder", "subject": cart.token}
    about |= {"email": "buyer@example.com", "language": "ar", "sent_at": timezone.now()}
    return Reminder.objects.create(**about).path


def _unsubscribe_path() -> str:
    return urlsplit(unsubscribe_url(ConsentRecord.objects.earliest("pk").address)).path


def _review(s: ShopScene) -> Request:
    pk = s.product.pk
    typed = {"product": pk, f"stars_{pk}": 5, f"text_{pk}": "بن طيب"}
    return post(s, f"{s.delivered_order.path}/reviews", **typed)


def _hook(s: ShopScene, path: str, webhook: dict[str, object]) -> Request:
    return Request(s.visitor, "POST", path, webhook)


def paid_webhook(s: ShopScene) -> Request:
    _ = s.attempt
    s.providers.stripe.pay()
    return _hook(s, "/payments/webhooks/stripe", s.providers.stripe.webhooks[-1])


def tap_webhook(s: ShopScene) -> Request:
    tap = s.providers.whatsapp.tap(s.sent_message, "confirm")
    return _hook(s, "/messages/webhooks/whatsapp", tap)


def _parcel_webhook(s: ShopScene) -> Request:
    _ = s.booked_order
    smsa = s.providers.smsa
    return _hook(s, "/carriers/webhooks/smsa", smsa.webhook(smsa.parcel, smsa.webhook_secret))


def _come_back(s: ShopScene) -> Request:
    _ = s.attempt
    return get(s, urlsplit(s.providers.stripe.pay()).path, str(s.card_order.number))


def _after_checkout(s: ShopScene, path: str, statuses: tuple[int, ...]) -> Request:
    s.enable("stripe")
    shopping.add(s.visitor, s.product.pk)
    shopping.check_out(s.visitor, payment="stripe")
    return get(s, path, statuses=statuses)


def _of_generated(s: ShopScene) -> Request:
    order = Order.objects.filter(status="delivered").latest("pk")
    return get(s, order.path, str(order.number))


def _only_redirects(path: str) -> Callable[[ShopScene], Request]:
    return lambda s: get(s, f"{s.order.path}/{path}", statuses=MOVED)


REQUESTS: dict[str, Callable[[ShopScene], Request]] = {
    "GET /metrics": lambda s: Request(s.api, "GET", "/metrics", shows="dallah_"),
    "GET /media/{name}.webp": lambda s: get(s, jpeg_url(_picture(), "").replace(".jpg", ".webp")),
    "GET /media/{name}.jpg": lambda s: get(s, jpeg_url(_picture(), ""), "JFIF"),
    "GET /static/{name}": lambda s: get(s, staticfiles_storage.url("storefront/layout.css")),
    "GET /feeds/{vendor}.xml": _feed,
    "POST /payments/webhooks/{code}": paid_webhook,
    "POST /carriers/webhooks/{code}": _parcel_webhook,
    "POST /messages/webhooks/{code}": tap_webhook,
    "GET /payments/return/{order_id}/{attempt_id}": _come_back,
    "GET /admin": lambda s: get(s, "/admin", statuses=(301, 302)),
    "GET /admin/{rest}": lambda s: Request(s.owner, "GET", "/admin/nowhere/", statuses=(404,)),
    "GET /preview/{token}": lambda s: get(s, preview_path(None), "/products/"),
    "GET /preview/look/{token}": lambda s: get(s, look_preview_path({"look": "souq"}), "souq"),
    "GET /coupon/{code}": lambda s: get(s, "/coupon/DEEP", "/products/"),
    "GET /cart": lambda s: get(_with_cart(s), "/cart", "جلد"),
    "POST /cart": lambda s: post(_with_cart(s), "/cart", (200,), coupon="WELCOME", drawer=1),
    "GET /cart/add": lambda s: get(s, "/cart/add", statuses=MOVED),
    "POST /cart/add, 250 variants": lambda s: post(s, "/cart/add", (200,), drawer=1, **_largest()),
    "GET /cart/count": lambda s: get(_with_cart(s), "/cart/count", statuses=(204,)),
    "GET /checkout": lambda s: get(_with_cart(s), "/checkout", "جلد"),
    "POST /checkout": _check_out,
    f"GET {ORDER}": _of_generated,
    f"GET {ORDER}/invoices/{{number}}.pdf": _invoice,
    f"POST {ORDER}/pay": lambda s: post(s, f"{s.card_order.path}/pay", (200,), method="stripe"),
    f"POST {ORDER}/confirm": lambda s: post(s, f"{s.order.path}/confirm"),
    f"GET {ORDER}/payment-method": _only_redirects("payment-method"),
    f"POST {ORDER}/payment-method": lambda s: post(
        s, f"{s.card_order.path}/payment-method", payment="cod", total=s.card_order.total
    ),
    f"GET {ORDER}/short-address": _only_redirects("short-address"),
    f"POST {ORDER}/short-address": lambda s: post(
        s, f"{s.order.path}/short-address", short_address="RRRD2929"
    ),
    f"GET {ORDER}/cancel": _only_redirects("cancel"),
    f"POST {ORDER}/cancel": lambda s: post(s, f"{s.order.path}/cancel", paid=0),
    f"GET {ORDER}/return": lambda s: get(s, f"{s.delivered_order.path}/return", "units_0"),
    f"POST {ORDER}/return": lambda s: post(
        s, f"{s.delivered_order.path}/return", units_0=1, reason="تالف"
    ),
    f"GET {ORDER}/again": _only_redirects("again"),
    f"POST {ORDER}/again": lambda s: post(s, f"{s.delivered_order.path}/again"),
    f"GET {ORDER}/unsubscribe": lambda s: get(s, f"{s.order.path}/unsubscribe"),
    f"POST {ORDER}/unsubscribe": lambda s: post(s, f"{s.order.path}/unsubscribe", (200,)),
    f"GET {ORDER}/reviews": lambda s: get(s, f"{s.delivered_order.path}/reviews", "stars_"),
    f"POST {ORDER}/reviews": _review,
    "GET /stock-alert": lambda s: get(s, f"/stock-alert?variant={_sold_out()}&saved"),
    "POST /stock-alert": lambda s: post(
        s, "/stock-alert", variant=_sold_out(), contact="buyer@example.com"
    ),
    "GET /reminders/{token}": lambda s: get(s, _reminder(s), "جلد"),
    "POST /reminders/{token}": lambda s: post(s, _reminder(s)),
    "GET /reminders/{token}/stop": lambda s: get(s, f"{_reminder(s)}/stop"),
    "POST /reminders/{token}/stop": lambda s: post(s, f"{_reminder(s)}/stop", (200,)),
    "POST /orders/find": lambda s: post(
        s, "/orders/find", (200,), number=1001, phone=buyer(RARE).phone
    ),
    "GET /orders/unpaid": lambda s: _after_checkout(s, "/orders/unpaid", MOVED),
    "GET /orders/unpaid/notice": lambda s: _after_checkout(s, "/orders/unpaid/notice", (200,)),
    "GET /thanks": lambda s: get(s, "/thanks", statuses=MOVED),
    "GET /m/{token}": lambda s: get(s, s.sent_message.path, "answer"),
    "POST /m/{token}": lambda s: post(s, s.sent_message.path, answer="confirm", due=s.order.due),
    "GET /unsubscribe/{token}": lambda s: get(s, _unsubscribe_path()),
    "POST /unsubscribe/{token}": lambda s: post(s, _unsubscribe_path(), (200,)),
    "GET /account": lambda s: replace(get(s, "/account", "buyer@example.com"), client=s.shopper),
}
