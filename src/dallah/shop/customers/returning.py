"""Recognises imported customers who have come back under their phone, for the customer list.

Such a contact and the account that has only that phone, or else that phone's guest, are listed as
one person. Only staff see this. A typed phone proves nothing, so it opens nothing to a shopper,
and `phones.py` decides what an export or an erasure covers.
"""

from collections.abc import Collection

from django.db.models import BigIntegerField, Case, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.expressions import Expression
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from dallah.infra.database.expressions import ExistsForEach, Unindexed
from dallah.infra.database.rows import values_among
from dallah.infra.partitioning.catalog import shard_count
from dallah.shop.customers.contacts import WITHOUT_ACCOUNT
from dallah.shop.customers.models import Contact, Customer, Source
from dallah.shop.customers.people import guest_orders
from dallah.shop.orders.models import Order
from dallah.shop.reports.models import AccountSums, GuestSums

_WITH_PHONE = ~Q(phone="") & ~Q(source=Source.STAFF)


def imported_among(phones: Collection[str]) -> dict[str, int]:
    """Return, by phone, the ids of the imported contacts that no account has by its email."""
    rows = values_among(Contact, "phone", filter(None, phones), "id", "phone", "email", "source")
    taken = set(values_among(Customer, "email", filter(None, (row[2] for row in rows)), "email"))
    return {
        phone: pk
        for pk, phone, email, source in rows
        if source != Source.STAFF and (email,) not in taken
    }


def accounts_among(phones: Collection[str]) -> dict[str, int]:
    """Return, by phone, the ids of the accounts that are known by nothing else."""
    rows = values_among(Customer, "phone", filter(None, phones), "id", "phone", "email")
    return {phone: pk for pk, phone, email in rows if not email}


def phones_of_accounts(ids: Collection[int]) -> set[str]:
    """The reverse of `accounts_among`."""
    rows = values_among(Customer, "id", ids, "phone", "email")
    return {phone for phone, email in rows if phone and not email}


def has_returned(matching: Q) -> Q:
    """Match the contacts whose account, or one of whose guest orders, meets `matching`."""
    accounts, orders = _account_of_contact(), guest_orders().filter(matching)
    if shard_count(Order._meta.db_table):  # Citus cannot ask its workers for each contact
        ordered = Q(phone__in=orders.values("phone"))
    else:
        ordered = Q(ExistsForEach(orders.filter(phone=OuterRef("phone"))))
    as_guest = ordered & ~Q(ExistsForEach(accounts))
    return _WITH_PHONE & WITHOUT_ACCOUNT & (as_guest | Q(ExistsForEach(accounts.filter(matching))))


def stored_sum(column: str) -> Expression:
    """A contact's `orders` or `spent` in this shop, according to the reports' stored sums."""
    of_account = Subquery(AccountSums.objects.filter(pk=OuterRef("pk")).values(column))
    account = _account_of_contact().values(own=Coalesce(of_account, 0))
    guest = GuestSums.objects.filter(pk=OuterRef("phone")).values(column)
    own = Coalesce(Subquery(account), Subquery(guest), 0)
    return Case(When(_WITH_PHONE, then=own), default=0, output_field=BigIntegerField())


def _account_of_contact() -> QuerySet[Customer]:
    return Customer.objects.filter(Exact(Unindexed("email"), ""), phone=OuterRef("phone"))
