"""What the customer list and its file say of each account, guest and contact."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, Max, Q, QuerySet

from dallah.shop.customers.contacts import PastSums, past_sums, past_sums_of
from dallah.shop.customers.models import Contact, Customer
from dallah.shop.customers.people import SPENT, guest_orders
from dallah.shop.customers.returning import accounts_among, imported_among
from dallah.shop.customers.segments import Member
from dallah.shop.orders.models import Order, Status

ACCOUNT, GUEST, CONTACT = range(3)  # as in `segments.Members`


class Row(NamedTuple):
    key: object
    name: str
    email: str
    phone: str  # an account's is the one that it signs in with, or else its last order's
    orders: int = 0
    spent: int = 0
    last_at: datetime | None = None
    refused: int = 0
    city: str = ""
    contact: Contact | None = None  # with its tags
    group: int = GUEST
    past: PastSums = PastSums()  # in the old shop
    includes_past: bool = False  # in `orders`, `spent` and `last_at`
    imported_email: str = ""

    @property
    def is_account(self) -> bool:
        return self.group == ACCOUNT

    @property
    def is_contact(self) -> bool:
        return self.group == CONTACT


def rows_of(members: Sequence[Member], currency: str) -> list[Row]:
    """Return their rows in order. A contact who has come back has that of the account or guest."""
    keys = [
        [key for place, key in members if place == group] for group in (ACCOUNT, GUEST, CONTACT)
    ]
    contacts = Contact.objects.prefetch_related("tags").in_bulk(keys[CONTACT])
    phones = imported_among([each.phone for each in contacts.values()])
    accounts = accounts_among(phones)
    rows: dict[Member, Row] = {
        **_account_rows([*keys[ACCOUNT], *accounts.values()]),
        **_guest_rows([*keys[GUEST], *phones]),
    }
    for pk, each in contacts.items():
        buyer = (ACCOUNT, accounts[each.phone]) if each.phone in accounts else (GUEST, each.phone)
        own = Row(f"c{pk}", each.name, each.email, each.phone, contact=each, group=CONTACT)
        rows[CONTACT, pk] = rows.get(buyer, own) if each.phone in phones else own
    return _with_past([rows[each] for each in members if each in rows], currency)


def _account_rows(ids: Sequence[int]) -> dict[Member, Row]:
    ordered = _from_orders(Order.objects.filter(customer_id__in=ids), "customer_id")
    rows = [
        row._replace(
            key=pk, name=each.name, email=each.email, phone=each.phone or row.phone, group=ACCOUNT
        )
        for pk, each in Customer.objects.in_bulk(ids).items()
        if (row := ordered.get(pk, Row(pk, "", "", "")))
    ]
    return {
        (ACCOUNT, row.key): row for row in _with_contacts(rows, [e.email or e.phone for e in rows])
    }


def _guest_rows(phones: Sequence[str]) -> dict[Member, Row]:
    rows = list(_from_orders(guest_orders().filter(phone__in=phones), "phone").values())
    return {(GUEST, row.phone): row for row in _with_contacts(rows, [row.phone for row in rows])}


def _with_past(rows: list[Row], currency: str) -> list[Row]:
    """Add what each bought in the old shop. For an account with an email, it is only noted."""
    sums = past_sums(currency, [row.contact for row in rows if row.contact])
    imported = imported_among([row.phone for row in rows if row.contact and row.group != CONTACT])
    accounts = accounts_among(imported)

    def with_past(row: Row, contact: Contact) -> Row:
        past = past_sums_of(sums, contact.email, contact.phone)
        if row.group == ACCOUNT and row.email:
            return row._replace(past=past)
        is_theirs = row.phone in imported and (row.phone in accounts) == (row.group == ACCOUNT)
        if not is_theirs and row.group != CONTACT:
            return row
        return row._replace(
            name=(row.group == GUEST and contact.name) or row.name,  # which no stranger has typed
            orders=row.orders + past.orders,
            spent=row.spent + past.spent,
            last_at=max(filter(None, (row.last_at, past.last_at)), default=None),
            past=past,
            includes_past=True,
            imported_email=contact.email,
        )

    return [with_past(row, row.contact) if row.contact else row for row in rows]


def _from_orders(orders: QuerySet[Order], key: str) -> dict[Any, Row]:
    """Return a row for each value of `key`, with its totals and its last order's details."""
    refused = Count("pk", filter=Q(status=Status.REFUSED))
    sums = orders.values(key).annotate(
        last=Max("number"), orders=Count("pk"), spent=SPENT, refused=refused
    )
    totals = {each["last"]: each for each in sums}
    columns = ("number", "name", "email", "phone", "created_at", "country_code", "city")
    rows = {}
    for last in Order.objects.filter(number__in=totals).only(*columns):
        of = totals[last.number]
        figures = (of["orders"], int(of["spent"]), last.created_at, of["refused"])
        rows[of[key]] = Row(last.pk, last.name, last.email, last.phone, *figures, last.city_label)
    return rows


def _with_contacts(rows: list[Row], addresses: list[str]) -> list[Row]:
    wanted = set(addresses) - {""}
    contacts = Contact.objects.filter(Q(email__in=wanted) | Q(phone__in=wanted))
    found = {key: c for c in contacts.prefetch_related("tags") for key in (c.email, c.phone) if key}
    return [row._replace(contact=found.get(key)) for row, key in zip(rows, addresses, strict=True)]
