"""The API's routes that need a record of their own. Its lists are in `pages`."""

from collections.abc import Callable, Iterator
from uuid import uuid4

from benchmarks.everything.cases.base import Case, Request, ShopScene
from benchmarks.everything.generate.products import LARGEST
from benchmarks.everything.outbox import run_here
from dallah.shop.fulfilment.progress import confirm_order, deliver_order, ship_order
from dallah.shop.fulfilment.undo import return_order
from dallah.shop.orders.models import Order
from dallah.shop.payments.mark_paid import mark_paid
from tests.support import build
from tests.support.fatoora import OTP
from tests.web.form_routes import order_to_book

ORDER = "staff/orders/{order_id}"
Values = dict[str, object]  # the path's parameters, and `body`


def cases() -> Iterator[Case]:
    for name, give in CALLS.items():
        route, _, note = name.partition(", ")
        method, path = route.split()
        yield Case((f"{method} /api/v1/{path}",), _calling(method, path, give), note)


def _calling(method: str, path: str, give: Callable[[ShopScene], Values]) -> Callable:
    def prepare(s: ShopScene) -> list[Request]:
        values = give(s)
        options = {"json": values.get("body"), "headers": {"Idempotency-Key": uuid4().hex}}
        url = f"/api/v1/{path.format_map(values)}"
        return [Request(s.api, method, url, options, (200, 201, 202, 204))]

    return prepare


def _after(*use_cases: Callable, **body: object) -> Callable[[ShopScene], Values]:
    return lambda s: {"order_id": s.order_after(*use_cases).pk, "body": body or None}


def _with_documents(s: ShopScene) -> Values:
    order = s.order_after(confirm_order, deliver_order, mark_paid, return_order)
    run_here("make_invoice_pdf")
    return {"order_id": order.pk, "number": order.invoices.last().number}


def _refund(s: ShopScene) -> Values:
    order = Order.objects.get(pk=s.order_after(mark_paid).pk)
    body = {"version": order.version, "amount": "10.00", "reason": "تأخير"}
    return {"order_id": order.pk, "body": body}


def _to_book(s: ShopScene) -> Values:
    return {"order_id": order_to_book(s).pk, "body": {"carrier": "smsa"}}


_LINES = [{"sku": f"P{LARGEST}-{at}", "quantity": 1} for at in range(5)]
_NEW_PRODUCT = {"name": "هيل", "variants": [{"sku": "HAIL", "price": "20.00", "stock": 5}]}
CALLS: dict[str, Callable[[ShopScene], Values]] = {
    "POST orders": lambda s: {"body": build.order_body("") | {"lines": _LINES}},
    "POST quotes": lambda s: {"body": {"lines": _LINES, "country": "SA"}},
    "POST staff/products": lambda s: {"body": _NEW_PRODUCT},
    "PATCH staff/products/{product_id}, 250 variants": lambda s: {
        "product_id": LARGEST,
        "body": {"summary": uuid4().hex},
    },
    "DELETE staff/products/{product_id}": lambda s: {"product_id": s.product.pk},
    "POST staff/brands": lambda s: {"body": {"name": "ركوة"}},
    "PATCH staff/brands/{brand_id}": lambda s: {"brand_id": 1, "body": {"name_en": "First"}},
    "DELETE staff/brands/{brand_id}": lambda s: {"brand_id": build.brand().pk},
    "PATCH staff/settings": lambda s: {"body": {"tagline": "بن طازج"}},
    "PATCH staff/variants/{sku}": lambda s: {"sku": f"P{LARGEST}-7", "body": {"stock_delta": 1}},
    f"GET {ORDER}": _after(),
    f"POST {ORDER}/confirm": _after(),
    f"POST {ORDER}/ship": _after(confirm_order),
    f"POST {ORDER}/ready-for-pickup": lambda s: {
        "order_id": s.order_with(is_pickup=True, status="confirmed").pk
    },
    f"POST {ORDER}/deliver": _after(confirm_order, ship_order),
    f"POST {ORDER}/undo-delivery": _after(confirm_order, deliver_order),
    f"POST {ORDER}/release": lambda s: {"order_id": s.order_with(hold="refunded").pk},
    f"POST {ORDER}/cancel": _after(),
    f"POST {ORDER}/refuse": _after(confirm_order, ship_order),
    f"POST {ORDER}/return": _after(confirm_order, deliver_order),
    f"POST {ORDER}/mark-paid": _after(),
    f"POST {ORDER}/refund": _refund,
    f"GET {ORDER}/invoices": _with_documents,
    f"GET {ORDER}/invoice.pdf": _with_documents,
    f"GET {ORDER}/invoice.xml": _with_documents,
    f"GET {ORDER}/credit-notes/{{number}}.pdf": _with_documents,
    f"GET {ORDER}/credit-notes/{{number}}.xml": _with_documents,
    f"GET {ORDER}/shipments": lambda s: {"order_id": s.booked_order.pk},
    f"POST {ORDER}/shipments": _to_book,
    f"POST {ORDER}/shipments/{{position}}/cancel": lambda s: {
        "order_id": s.booked_order.pk,
        "position": 0,
        "body": {"force": True},
    },
    f"GET {ORDER}/label.pdf": lambda s: {"order_id": s.booked_order.pk},
    "POST staff/zatca/onboard": lambda s: {"body": {"otp": OTP, "environment": "production"}},
}
