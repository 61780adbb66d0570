"""Finds the contacts and past orders of an email or phone, and remembers who was erased."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Aggregate, Count, F, Max, OuterRef, Q, QuerySet, Subquery, Sum, Value
from django.db.models.expressions import Expression
from django.db.models.functions import Coalesce, NullIf
from django.utils.crypto import salted_hmac

from dallah.infra.database.expressions import ExistsForEach
from dallah.infra.database.locks import lock
from dallah.infra.database.rows import values_among
from dallah.shop.customers.models import Contact, Customer, ErasedIdentifier, PastOrder, Source
from dallah.shop.text import spelling_key

# Held by whatever writes contacts, consents or past orders. So an import's batch cannot undo an
# erasure or a withdrawal that commits while it runs.
CONTACTS_LOCK = "contacts"

_NOT_SOLD = (PastOrder.Status.PENDING, PastOrder.Status.CANCELLED, PastOrder.Status.REFUNDED)
_SOLD, _KEPT = ~Q(status__in=_NOT_SOLD), F("total") - F("refunded")
_SPENT = Sum(_KEPT, filter=_SOLD, default=0)
WITHOUT_ACCOUNT = Q(email="") | ~Q(ExistsForEach(Customer.objects.filter(email=OuterRef("email"))))


class PastTotal(NamedTuple):
    currency: str
    orders: int
    spent: int  # less refunds, and without unpaid, cancelled and returned orders


class PastSums(NamedTuple):
    orders: int = 0
    spent: int = 0  # in one currency only
    last_at: datetime | None = None


def having(**identifiers: str) -> Q:
    """Match rows that have any of these values. An empty value matches nothing."""
    given = {name: value for name, value in identifiers.items() if value}
    return Q(**given, _connector=Q.OR) if given else Q(pk__in=[])


def contact_with(**identifier: str) -> Contact | None:
    return Contact.objects.filter(having(**identifier)).first()


def past_orders_of(customer: Customer) -> QuerySet[PastOrder]:
    """What a shopper may see. A matching phone is never enough: it may have changed hands."""
    return PastOrder.objects.filter(having(email=customer.email))


def past_totals(orders: QuerySet[PastOrder]) -> list[PastTotal]:
    sums = orders.order_by("currency").values("currency").annotate(orders=Count("pk"), spent=_SPENT)
    return [PastTotal(**each) for each in sums]


def past_sums(currency: str = "", of: Collection[Contact] | None = None) -> dict[str, PastSums]:
    """Sum past orders by their email, or by their phone where they have no email."""
    spent = _spent_in(currency)
    sums: dict[str, PastSums] = {}
    for name, orders in _by_address():
        if of is not None:
            orders = orders.filter(**{f"{name}__in": {getattr(each, name) for each in of} - {""}})
        groups = orders.order_by().values_list(name)
        totals = groups.annotate(count=Count("pk"), spent=spent, at=Max("placed_at"))
        sums |= {key: PastSums(count, int(total), at) for key, count, total, at in totals if key}
    return sums


def with_past_sums(contacts: QuerySet[Contact], currency: str) -> QuerySet[Any]:
    """Let a query filter and sort by each contact's `orders` and `spent`, as in `past_sums_of`."""

    def total(figure: Aggregate) -> Expression:
        by_email, by_phone = (
            orders.filter(**{name: NullIf(OuterRef(name), Value(""))})
            .order_by()
            .values(name)
            .annotate(total=figure)
            .values("total")
            for name, orders in _by_address()
        )
        return Coalesce(Subquery(by_email), 0) + Coalesce(Subquery(by_phone), 0)

    return contacts.alias(orders=total(Count("*")), spent=total(_spent_in(currency)))


def _by_address() -> list[tuple[str, QuerySet[PastOrder]]]:
    return [("email", PastOrder.objects.all()), ("phone", PastOrder.objects.exclude(email__gt=""))]


def _spent_in(currency: str) -> Sum:
    return Sum(_KEPT, filter=_SOLD & Q(currency=currency), default=0)


def past_sums_of(sums: dict[str, PastSums], email: str, phone: str) -> PastSums:
    one, other = sums.get(email, PastSums()), sums.get(phone, PastSums())
    last_at = max(filter(None, (one.last_at, other.last_at)), default=None)
    return PastSums(one.orders + other.orders, one.spent + other.spent, last_at)


def add_tags(contact: Contact, names: Iterable[str]) -> None:
    """Add the tags that the contact does not have yet, in any spelling."""
    known = {spelling_key(tag.name) for tag in contact.tags.all()}
    for name in names:
        if spelling_key(name) not in known:
            known.add(spelling_key(name))
            contact.tags.create(name=name)


def move_notes(phones: Collection[str], customer: Customer) -> None:
    """Give an account the notes and tags that staff wrote on these phones while it was a guest."""
    written = Contact.objects.filter(phone__in=phones, source=Source.STAFF, email="", addresses=[])
    if not written.exists():
        return
    with transaction.atomic():
        lock(CONTACTS_LOCK)
        for guest in written.all():
            own = contact_with(email=customer.email)
            own = own or Contact(name=customer.name, email=customer.email, source=Source.STAFF)
            own.note = f"{own.note}\n{guest.note}".strip()
            own.save()
            add_tags(own, [tag.name for tag in guest.tags.all()])
            guest.delete()


def remember_erased(identifiers: Iterable[str]) -> None:
    rows = [ErasedIdentifier(_digest(each)) for each in identifiers]
    ErasedIdentifier.objects.bulk_create(rows, ignore_conflicts=True)


def erased_among(identifiers: Iterable[str]) -> set[str]:
    """Return those of these emails and phones that belonged to someone who was erased."""
    if not ErasedIdentifier.objects.exists():  # which is quicker than a digest of each
        return set()
    by_digest = {_digest(each): each for each in identifiers if each}
    found = values_among(ErasedIdentifier, "digest", by_digest, "digest")
    return {by_digest[digest] for (digest,) in found}


def _digest(identifier: str) -> str:
    """The result is stored, so this must never change."""
    return salted_hmac("erased person", identifier, algorithm="sha256").hexdigest()
