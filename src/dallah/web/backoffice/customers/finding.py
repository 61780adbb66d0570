"""Finding people by name, phone or email."""

import re
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.http import Http404

from dallah.shop.customers.models import Address, Customer
from dallah.shop.customers.people import SPENT, Person, account_holder, guest_of, guest_orders
from dallah.shop.orders.models import Order
from dallah.web.backoffice.listing import has_words


class Row(NamedTuple):
    key: object
    name: str
    email: str
    phone: str
    orders: int
    spent: int


def person_at(key: str) -> Person:
    if re.fullmatch("[0-9]{1,18}", key):
        if customer := Customer.objects.filter(pk=key).first():
            return account_holder(customer)
    elif re.fullmatch("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", key):
        order = Order.objects.exclude(phone="").filter(pk=UUID(key)).first()
        if order:
            return person_at(str(order.customer_id)) if order.customer_id else guest_of(order)
    raise Http404


def accounts(search: str) -> QuerySet[Customer]:
    found = Customer.objects.order_by("-pk")
    if not search:
        return found
    if part := _phone_part(search):
        return found.filter(
            Exists(Address.objects.filter(customer=OuterRef("pk"), phone__contains=part))
            | Exists(Order.objects.filter(customer_id=OuterRef("pk"), phone__contains=part))
        )
    return found.filter(_name_or_email(search))


def guests(search: str) -> QuerySet[Order, Any]:
    """One row for each phone, the latest buyer first."""
    orders = guest_orders()
    if search:
        part = _phone_part(search)
        matching = orders.filter(Q(phone__contains=part) if part else _name_or_email(search))
        orders = orders.filter(phone__in=matching.values("phone"))
    sums = orders.values("phone").annotate(last=Max("number"), orders=Count("pk"), spent=SPENT)
    return sums.order_by("-last")


def account_rows(customers: list[Customer]) -> list[Row]:
    orders = Order.objects.filter(customer_id__in=[each.pk for each in customers])
    sums = orders.values("customer_id").annotate(orders=Count("pk"), spent=SPENT)
    totals = {each["customer_id"]: (each["orders"], each["spent"]) for each in sums}
    return [Row(c.pk, c.name, c.email, "", *totals.get(c.pk, (0, 0))) for c in customers]


def guest_rows(sums: list[dict[str, Any]]) -> list[Row]:
    latest = {o.number: o for o in Order.objects.filter(number__in=[s["last"] for s in sums])}
    pairs = ((latest[each["last"]], each) for each in sums)
    return [Row(o.pk, o.name, o.email, o.phone, s["orders"], s["spent"]) for o, s in pairs]


def _phone_part(search: str) -> str:
    """Phones are stored with their calling code, and without the zeros dialled before either."""
    digits = re.sub(r"[\s+()\-]", "", search)
    return digits.lstrip("0") if re.fullmatch("[0-9]+", digits) else ""


def _name_or_email(search: str) -> Q:
    return has_words("name", search) | Q(email__icontains=search)
