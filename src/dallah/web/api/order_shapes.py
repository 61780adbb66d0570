"""An order as the API returns it."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from dallah.shop.money import decimal_string
from dallah.shop.orders.models import Order, Status
from dallah.web.api.schemas import Amount


class LineOut(BaseModel):
    sku: str
    name: str
    options: str
    quantity: int
    unit_price: Amount
    total: Amount


class CustomerOut(BaseModel):
    name: str
    phone: str
    email: str


class AddressOut(BaseModel):
    country: str
    city: str
    district: str
    line1: str
    short_address: str


class OrderOut(BaseModel):
    id: UUID
    number: int
    status: Status
    currency: str
    subtotal: Amount
    shipping: Amount
    tax: Amount
    tax_included: bool
    total: Amount
    paid: Amount
    payment: str
    url: str
    created_at: datetime
    language: str
    note: str
    customer: CustomerOut
    address: AddressOut
    lines: list[LineOut]


def order_out(order: Order) -> OrderOut:
    def amount(minor: int) -> str:
        return decimal_string(minor, order.currency)

    return OrderOut(
        id=order.id,
        number=order.number,
        status=Status(order.status),
        currency=order.currency,
        subtotal=amount(order.subtotal),
        shipping=amount(order.shipping),
        tax=amount(order.tax),
        tax_included=order.tax_included,
        total=amount(order.total),
        paid=amount(order.paid),
        payment=order.payment_method,
        url=order.path,
        created_at=order.created_at,
        language=order.language,
        note=order.note,
        customer=CustomerOut(name=order.name, phone=order.phone, email=order.email),
        address=AddressOut(
            country=order.country_code,
            city=order.city,
            district=order.district,
            line1=order.line1,
            short_address=order.short_address,
        ),
        lines=[
            LineOut(
                sku=line.sku,
                name=line.name,
                options=line.options,
                quantity=line.quantity,
                unit_price=amount(line.unit_price),
                total=amount(line.total),
            )
            for line in order.lines.all()
        ],
    )
