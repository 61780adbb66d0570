"""Finding people by name, phone or email."""

import re
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet
from django.http import Http404
from phonenumbers import country_code_for_region

from dallah.infra.database.expressions import ExistsForEach
from dallah.infra.partitioning.catalog import shard_count
from dallah.shop.customers.contacts import WITHOUT_ACCOUNT
from dallah.shop.customers.models import Address, Contact, Customer, PastOrder
from dallah.shop.customers.people import (
    Person,
    account_holder,
    guest_of,
    guest_orders,
    person_of,
)
from dallah.shop.customers.returning import has_returned
from dallah.shop.geography.countries import countries
from dallah.shop.orders.models import Order
from dallah.web.backoffice.listing import has_words, words_of
from dallah.web.backoffice.lookup.indexes import (
    ADDRESSES,
    CONTACTS,
    CUSTOMERS,
    EDGE,
    ORDERS,
    PAST_ORDERS,
    Index,
)
from dallah.web.backoffice.lookup.newest import IndexLookup, Search, newest
from dallah.web.backoffice.orders.search import SHORTEST_PHONE_PART

MOST_SORTED = 1000  # past orders that an index finds, to be sorted by their date


def person_at(key: str) -> Person:
    if re.fullmatch("[0-9]{1,18}", key):
        if customer := Customer.objects.filter(pk=key).first():
            return account_holder(customer)
    elif re.fullmatch("c[0-9]{1,18}", key):
        if contact := Contact.objects.filter(pk=key[1:]).first():
            return person_of(contact)
    elif re.fullmatch("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", key):
        order = Order.objects.exclude(phone="").filter(pk=UUID(key)).first()
        if order:
            return person_at(str(order.customer_id)) if order.customer_id else guest_of(order)
    raise Http404


def accounts(search: str, most: int) -> list[int]:
    """Return the ids of the matching accounts, newest first."""
    if part := _phone_part(search):
        addresses = Address.objects.filter(customer=OuterRef("pk"), phone__contains=part)
        orders = Order.objects.filter(phone__contains=part)
        if shard_count(Order._meta.db_table):  # Citus cannot ask its workers for each customer
            ordered = Q(pk__in=orders.values("customer_id"))
        else:
            ordered = Q(ExistsForEach(orders.filter(customer_id=OuterRef("pk"))))
        lookups = [IndexLookup(index, [(part,)], "customer_id") for index in (ADDRESSES, ORDERS)]
        wanted = Search(Q(ExistsForEach(addresses)) | ordered, lookups)
        # An account that was made by phone may have neither, and is found by its whole number.
        codes = ("", *(country_code_for_region(code) for code in countries()))
        by_phone = Customer.objects.filter(phone__in=[f"+{code}{part}" for code in codes])
        found = newest(Customer.objects.all(), "id", wanted, most)
        return sorted({*found, *by_phone.values_list("pk", flat=True)}, reverse=True)[:most]
    return newest(Customer.objects.all(), "id", _name_or_email(search, CUSTOMERS), most)


def guests(search: str, most: int) -> list[str]:
    """Return the phone numbers of the matching guests, most recent buyer first."""
    if part := _phone_part(search):
        wanted = Search(Q(phone__contains=part), [IndexLookup(ORDERS, [(part,)])])
    else:
        wanted = _name_or_email(search, ORDERS)
    return newest(guest_orders(), "number", wanted, most, of="phone")


def contacts(search: str, most: int) -> list[int]:
    """Return the ids of the matching contacts, the last imported first.

    One who has come back is left out if the search finds them as an account or a guest.
    """
    if part := _phone_part(search):  # `accounts` does not know an account's imported phone
        wanted = Search(Q(phone__contains=part), [IndexLookup(CONTACTS, [(part,)])])
        wanted = wanted.within(~has_returned(Q()))
    else:
        wanted = _name_or_email(search, CONTACTS)
        wanted = wanted.within(WITHOUT_ACCOUNT & ~has_returned(wanted.text))
    return newest(Contact.objects.all(), "id", wanted, most)


def past_orders(search: str) -> QuerySet[PastOrder]:
    """Find past orders by their old number, or the buyer's name, phone or email."""
    orders = PastOrder.objects.defer("lines", "note")
    if not (search := search.lstrip("#")):
        return orders
    choices: list[tuple[str, ...]]
    if len(part := _phone_part(search)) >= SHORTEST_PHONE_PART:
        found, choices = Q(phone__contains=part), [(part,)]
    elif part:
        found, choices = Q(), []
    else:
        found, choices = _name_or_email(search, PAST_ORDERS).text, [words_of(search)]
    found |= Q(number__iexact=search)
    if len(search) >= 3:  # a number may have a prefix, as in SA-1001
        found |= Q(number__iendswith=search)
    wanted = Search(found, [IndexLookup(PAST_ORDERS, [*choices, (search + EDGE,)])])
    ids = newest(orders, "id", wanted, MOST_SORTED)
    return orders.filter(Q(pk__in=ids) if len(ids) < MOST_SORTED else found)


def _phone_part(search: str) -> str:
    """Return a search's digits without leading zeros, to match numbers stored as E.164."""
    digits = re.sub(r"[\s+()\-]", "", search)
    return digits.lstrip("0") if re.fullmatch("[0-9]+", digits) else ""


def _name_or_email(search: str, index: Index) -> Search:
    if not search:
        return Search(Q())
    found = has_words("name", search) | Q(email__icontains=search)
    return Search(
        found, [IndexLookup(index, [words_of(search)])]
    )  # an email holds its own words too
