"""Finds a buyer's orders.

To staff, a buyer is an account, the guest orders of one phone, or a contact from the old shop.
"""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max, Min, Q, QuerySet, Sum
from django.db.models.functions import Lower
from django.db.models.lookups import IsNull

from dallah.infra.database.batches import in_batches
from dallah.infra.database.expressions import Unindexed
from dallah.shop.customers.contacts import contact_with, having, move_notes
from dallah.shop.customers.models import Contact, Customer, PastOrder
from dallah.shop.orders.models import Order, Status
from dallah.shop.reports.records import NET_PAID

AS_GUEST = Q(IsNull(Unindexed("customer_id"), True))  # which most orders are


def orders_of(customer: Customer) -> QuerySet[Order]:
    return Order.objects.filter(customer_id=customer.pk).order_by("-pk")


def unclaimed_orders(email: str) -> QuerySet[Order]:
    orders = Order.objects.alias(lower_email=Lower("email"))
    return orders.filter(AS_GUEST, having(lower_email=email))


def claim_guest_orders(customer: Customer) -> None:
    """Attach to the account the guest orders that were placed with its email."""
    guests = unclaimed_orders(customer.email)
    phones = set(guests.values_list("phone", flat=True))
    in_batches(
        list(guests.values_list("pk", flat=True)),
        lambda ids: guests.filter(pk__in=ids).update(customer_id=customer.pk),
    )
    still_guests = guest_orders().filter(phone__in=phones).values_list("phone", flat=True)
    with_account = Customer.objects.filter(phone__in=phones).values_list("phone", flat=True)
    move_notes(phones.difference(still_guests, with_account), customer)


SPENT = Sum(NET_PAID, default=0)


@dataclass(frozen=True)
class Person:
    # Names the person in a URL and in the log: an account's id, the id of one of a guest's orders,
    # or `c` and a contact's id. A phone would end up in servers' logs.
    key: str
    name: str
    email: str
    phone: str
    account: Customer | None = None
    contact: Contact | None = None
    is_guest: bool = False  # then the email is only what was typed at checkout

    @property
    def own_email(self) -> str:
        """The email by which the person is known, if they are not known by their phone."""
        return "" if self.is_guest else self.email

    @property
    def orders(self) -> QuerySet[Order]:
        """The person's orders, newest first."""
        if self.account:
            return (orders_of(self.account) | unclaimed_orders(self.email)).order_by("-pk")
        orders = guest_orders().filter(phone=self.phone)
        if self.own_email:
            orders = orders.filter(email="") | unclaimed_orders(self.email)
        return orders.order_by("-pk")

    @property
    def past_orders(self) -> QuerySet[PastOrder]:
        """The old shop's orders, as staff see them. They include those matched only by phone."""
        if self.own_email:
            phone = self.contact.phone if self.contact else ""
            return PastOrder.objects.filter(Q(email=self.email) | having(phone=phone) & Q(email=""))
        imported = having(email=self.contact.email if self.contact else "")
        return PastOrder.objects.filter(
            having(phone=self.phone, email=self.email.lower()) | imported
        )

    @property
    def spent(self) -> int:
        """The total that the person has paid in this shop, less refunds."""
        return int(self.orders.aggregate(spent=SPENT)["spent"])


def order_totals(person: Person) -> dict[str, Any]:
    """Return the dates of the first and last order, and how many were delivered and refused."""
    return person.orders.aggregate(
        first_at=Min("created_at"),
        last_at=Max("created_at"),
        delivered=Count("pk", filter=Q(status=Status.DELIVERED)),
        refused=Count("pk", filter=Q(status=Status.REFUSED)),
    )


def guest_orders() -> QuerySet[Order]:
    return Order.objects.filter(AS_GUEST).exclude(phone="")


def account_holder(customer: Customer) -> Person:
    contact = contact_with(email=customer.email, phone=customer.phone)
    known = customer.addresses.first() or orders_of(customer).first() or contact
    phone = customer.phone or (known.phone if known else "")
    return Person(str(customer.pk), customer.name, customer.email, phone, customer, contact)


def guest_of(order: Order) -> Person:
    contact = contact_with(phone=order.phone)
    return Person(str(order.pk), order.name, order.email, order.phone, None, contact, is_guest=True)


def person_of(contact: Contact) -> Person:
    if customer := Customer.objects.filter(having(email=contact.email)).first():
        return account_holder(customer)
    return Person(f"c{contact.pk}", contact.name, contact.email, contact.phone, None, contact)
