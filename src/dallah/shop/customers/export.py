"""Everything that the shop holds about a person, for them to have."""

from typing import Any

from dallah.shop.cart.models import Cart
from dallah.shop.catalog.models import Variant
from dallah.shop.customers.addresses import ADDRESS_FIELDS
from dallah.shop.customers.models import Customer
from dallah.shop.customers.people import Person
from dallah.shop.money import decimal_string
from dallah.shop.orders.models import BlockedPhone, Order

_AS_STORED = (
    *("number", "created_at", "status", "language", *ADDRESS_FIELDS, "email", "note"),
    *("carrier", "tracking_number", "payment_method", "coupon_code", "currency"),
)


def personal_data(person: Person) -> dict[str, Any]:
    """No password hash and no order link: the file may pass through several hands."""
    orders = list(person.orders.prefetch_related("lines", "events"))
    blocked = BlockedPhone.objects.filter(phone__in=person.orders.values("phone"))
    return {
        "account": _account(person.account) if person.account else None,
        "orders": [_order(order) for order in orders],
        "blocked_phones": list(blocked.values("phone", "reason", "created_at")),
    }


def _account(customer: Customer) -> dict[str, Any]:
    lines = (Cart.objects.filter(token=customer.cart_token).first() or Cart()).lines
    variants = Variant.objects.in_bulk([line[0] for line in lines])
    return {
        "name": customer.name,
        "email": customer.email,
        "created_at": customer.created_at,
        "addresses": list(customer.addresses.values(*ADDRESS_FIELDS)),
        "cart": [{"sku": variants[pk].sku, "quantity": n} for pk, n, _ in lines if pk in variants],
    }


def _order(order: Order) -> dict[str, Any]:
    amounts = ("total", "paid", "refunded")
    return {
        **{name: getattr(order, name) for name in _AS_STORED},
        **{name: decimal_string(getattr(order, name), order.currency) for name in amounts},
        "lines": [
            {
                "sku": line.sku,
                "name": line.name,
                "quantity": line.quantity,
                "total": decimal_string(line.total, order.currency),
            }
            for line in order.lines.all()
        ],
        "timeline": [
            {"kind": event.kind, "text": event.text, "created_at": event.created_at}
            for event in order.events.all()
        ],
    }
