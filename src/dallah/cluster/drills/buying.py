"""Placing an order, through the storefront's form or the API."""

import random
from typing import Any
from uuid import uuid4

from dallah.cluster.drills.cart import Cart
from dallah.cluster.drills.forms import form_with
from dallah.cluster.drills.record import Outcome, Purchase
from dallah.cluster.drills.visitor import GaveUp, Visitor

CITY, STREET = "الرياض", "شارع الاختبار 1"
DOUBLE_TAPS = 0.25  # the share of orders that are sent a second time, answered or not
NEW_TOTALS_ACCEPTED = 3


def order_by_api(
    visitor: Visitor, lines: dict[str, int], chance: random.Random | None = None
) -> dict[str, Any]:
    """Returns the last reply. Without `chance`, one that is answered is not sent again."""
    purchase = _begin(visitor, lines)
    body = {
        "lines": [{"sku": sku, "quantity": units} for sku, units in lines.items()],
        "payment": "cod",
        "customer": _buyer(visitor, purchase),
        "address": {"country": "SA", "city": CITY, "line1": STREET},
        "note": purchase.reference,
    }
    headers = {"Idempotency-Key": purchase.reference}
    for _ in range(2 if chance and chance.random() < DOUBLE_TAPS else 1):
        reply = visitor.send("POST", "/api/v1/orders", [201, 409], json=body, headers=headers)
        if reply.status_code == 201:
            purchase.order_paths.add(reply.json()["url"])
        purchase.outcome = Outcome.PLACED if purchase.order_paths else Outcome.REFUSED
    return dict(reply.json())


def check_out(visitor: Visitor, cart: Cart, chance: random.Random) -> None:
    record = visitor.record
    reply = visitor.get("/checkout", expect=[200, 303])
    if reply.status_code == 303:
        record.carts_lost.append(f"The checkout did not find a cart of {cart.lines}.")
        raise GaveUp
    purchase = _begin(visitor, cart.lines)
    typed = _buyer(visitor, purchase) | {"note": purchase.reference}
    typed |= {"city": CITY, "district": "الروضة", "line1": STREET}
    cookies = {"Cookie": f"cart={visitor.http.cookies['cart']}"}  # a second tap still has it
    for _ in range(NEW_TOTALS_ACCEPTED):
        form = form_with(reply.text, "seen") | typed
        reply = visitor.send("POST", "/checkout", [303, 409], data=form)
        if reply.status_code == 303:
            break
    else:
        purchase.outcome = Outcome.REFUSED
        return
    purchase.outcome = Outcome.PLACED
    purchase.order_paths.add(path := reply.headers["Location"])
    if chance.random() < DOUBLE_TAPS:
        again = visitor.send("POST", "/checkout", [303], data=form, headers=cookies)
        purchase.order_paths.add(again.headers["Location"])
    if purchase.reference not in visitor.get(path).text:
        record.surprises.append(f"The page of {purchase.reference} showed something else.")


def _begin(visitor: Visitor, lines: dict[str, int]) -> Purchase:
    purchase = Purchase(f"drill{uuid4().hex}", lines, visitor.record.now())
    visitor.record.purchases.append(purchase)
    return purchase


def _buyer(visitor: Visitor, purchase: Purchase) -> dict[str, str]:
    return {"name": "عميل تجريبي", "phone": f"0501{visitor.number:06}", "email": purchase.email}
