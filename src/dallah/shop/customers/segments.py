"""Finds the accounts, guests and imported contacts that pass the customer list's filters.

Candidates are read in the list's order, a batch at a time, until enough have passed. The figures
of accounts and guests come from the reports' sums. A few of those are out of date and replaced in
memory, so SQL only narrows the candidates, and each is then checked in Python.
"""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from django.db.models import OuterRef, Q, QuerySet
from django.db.models.lookups import GreaterThanOrEqual, LessThan
from django.utils import timezone
from django.utils.functional import cached_property

from dallah.infra.database.expressions import ExistsForEach, Unindexed
from dallah.infra.database.rows import values_among
from dallah.infra.uuid7 import first_uuid7, milliseconds_of
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.customers.contacts import WITHOUT_ACCOUNT, with_past_sums
from dallah.shop.customers.models import Consent, Contact, ContactTag, Customer, Source
from dallah.shop.customers.people import guest_orders
from dallah.shop.customers.queries import ordering_since
from dallah.shop.reports.facts import Buyer
from dallah.shop.reports.models import AccountSums, GuestSums, buyer_table
from dallah.shop.reports.sums import Sums, reading_sums
from dallah.shop.store.models import Store
from dallah.shop.text import spelling_key

T = TypeVar("T")

BATCH = 1050  # a little more than the first page counts
# Up to this many rows are quicker to fetch by a filter's index and sort, than to come upon by
# reading in the list's order.
FEW = 10_000
SAMPLE = 1000  # rows, which show how many of a table pass a filter
FETCH_COST = 3  # of fetching a row by a filter's index, as rows read in the list's order


@dataclass(frozen=True, kw_only=True)
class Segment:
    idle_days: int = 0  # no order in this many days, here or in the old shop
    least_orders: int = 0
    least_spent: int = 0
    tag: str = ""
    channel: str = ""  # on which they consent to marketing
    sort: str = ""  # `spent` or `orders`; otherwise the newest come first


class Members(NamedTuple):
    accounts: list[int]
    guests: list[str]  # their phones
    contacts: list[int]

    @property
    def sizes(self) -> list[int]:
        return [len(self.accounts), len(self.guests), len(self.contacts)]


def members_of(
    segment: Segment, store: Store, *, most: int | None = None, among: Members | None = None
) -> Members:
    """Return the first `most` of each group. `among` keeps to those whom a search has found."""
    with reading_sums(store.time_zone) as sums:
        finder = _Finder(segment, store.currency, sums, among)
        return Members(
            list(islice(finder.accounts(), most)),
            list(islice(finder.guests(), most)),
            list(islice(finder.contacts(), most)),
        )


def member_batches(
    segment: Segment, store: Store, *, among: Members | None = None
) -> Iterator[tuple[int, list[Any]]]:
    """Yield all of `members_of` a few at a time, each batch with its group's place in `Members`."""
    with reading_sums(store.time_zone) as sums:
        finder = _Finder(segment, store.currency, sums, among)
        groups: list[Iterator[Any]] = [finder.accounts(), finder.guests(), finder.contacts()]
        for place, keys in enumerate(groups):
            yield from ((place, batch) for batch in _batches(keys))


def record_export(count: int) -> None:
    log.record(Action.CUSTOMERS_EXPORTED, log.Subject("customer"), count=count)


def without_guests(contacts: Iterable[tuple[int, str, str]]) -> list[int]:
    """Given ids, sources and phones, leave out the contacts that only hold a guest's notes."""
    contacts = list(contacts)
    noted = {phone for _pk, source, phone in contacts if source == Source.STAFF} - {""}
    guests = set(guest_orders().filter(phone__in=noted).values_list("phone", flat=True))
    # An account that was made by phone keeps its notes there too.
    guests.update(Customer.objects.filter(phone__in=noted).values_list("phone", flat=True))
    return [pk for pk, source, phone in contacts if source != Source.STAFF or phone not in guests]


class _Candidate(NamedTuple):
    key: Any
    email: str
    phone: str
    # The addresses under which staff's tags count. A guest's email is only what was typed, and an
    # account's phone may be that of a delivery.
    own: tuple[str, ...]


class _Narrowing(NamedTuple):
    condition: Q
    is_listed: bool  # the query starts from the filter's members, and does not test every row


class _Finder:
    def __init__(self, segment: Segment, currency: str, sums: Sums, among: Members | None) -> None:
        self.segment, self.currency, self.sums, self.among = segment, currency, sums, among
        self.needs_orders = bool(segment.least_orders or segment.least_spent)
        self.idle_since = timezone.now() - timedelta(days=segment.idle_days)
        self.idle_at = milliseconds_of(first_uuid7(self.idle_since))
        self.by_email = segment.channel == Consent.Channel.EMAIL

    def accounts(self) -> Iterator[int]:
        wanted = self.among and set(self.among.accounts)
        narrowings = [*self._account_narrowings(), _Narrowing(only := _one_of(wanted), bool(only))]
        condition = Q(*(each.condition for each in narrowings if each.condition))
        accounts = Customer.objects.filter(condition)
        is_ranked = self.needs_orders or self.segment.sort
        if is_ranked:
            is_listed = any(each.is_listed for each in narrowings)
            narrowing = _in("key", accounts, "pk", is_listed) if condition else Q()
            for buyers in _batches(self._ranked(AccountSums, narrowing, wanted)):
                ids = [buyer.key for buyer in buyers]
                rows = {e[0]: e for e in values_among(Customer, "id", ids, "id", "email", "phone")}
                yield from self._accounts_passing((rows[e.key], e) for e in buyers if e.key in rows)
        if self.needs_orders:
            return
        if self.segment.idle_days and self._can_narrow_accounts:
            recent = AccountSums.objects.filter(pk=OuterRef("pk"), last_at__gte=self.idle_at)
            accounts = accounts.filter(~Q(ExistsForEach(recent)) | Q(pk__in=self._changed_accounts))
        for batch in _batches(_read(accounts.order_by("-pk").values_list("pk", "email", "phone"))):
            batch = [row for row in batch if wanted is None or row[0] in wanted]
            known = self._account_sums([row[0] for row in batch])
            pairs = ((row, known.get(row[0])) for row in batch)
            yield from self._accounts_passing(e for e in pairs if not (is_ranked and e[1]))

    def guests(self) -> Iterator[str]:
        narrowing, guests = Q(), GuestSums.objects.order_by("-last_number")
        if self.segment.tag:
            tagged = partial(_in, "key", self._tagged, "phone")
            narrowing &= _narrow(guests, self._tags, tagged).condition
        if self.segment.channel:
            narrowing &= self._with_consent(guests, "email" if self.by_email else "key")
        wanted = self.among and set(self.among.guests)
        for buyers in _batches(self._ranked(GuestSums, narrowing & _one_of(wanted), wanted)):
            yield from self._passing(
                [_Candidate(each.key, each.email, each.phone, (each.phone,)) for each in buyers]
            )

    def contacts(self) -> Iterator[int]:
        segment, wanted = self.segment, self.among and set(self.among.contacts)
        rows = with_past_sums(Contact.objects.filter(WITHOUT_ACCOUNT), self.currency)
        if segment.tag:
            rows = rows.filter(pk__in=self._tags.values("contact_id"))
        if segment.channel:
            column = "email" if self.by_email else "phone"
            rows = rows.filter(self._with_consent(Contact.objects.order_by("-pk"), column))
        if segment.least_orders:
            rows = rows.filter(orders__gte=segment.least_orders)
        if segment.least_spent:
            rows = rows.filter(spent__gte=segment.least_spent)
        rows = rows.filter(_one_of(wanted)).order_by(*_descending(segment.sort, "pk"))
        for batch in _batches(_read(rows.values_list("pk", "source", "phone", "email"))):
            candidates = [
                _Candidate(pk, email, phone, (email, phone))
                for pk, _source, phone, email in batch
                if wanted is None or pk in wanted
            ]
            passing = set(self._passing(candidates))
            yield from without_guests(row[:3] for row in batch if row[0] in passing)

    def _ranked(
        self, table: type[AccountSums | GuestSums], narrowing: Q, wanted: Collection[Any] | None
    ) -> Iterator[Buyer]:
        """Yield the buyers who have bought enough and are idle, in the order asked for."""
        by = [*filter(None, [self.segment.sort]), "last_number"]
        changed = self.sums.changed_buyers

        def rank(buyer: Buyer) -> list[int]:
            return [-getattr(buyer, name) for name in by]

        buyers: Iterable[Buyer] = sorted(
            (each for key, each in changed.items() if each and buyer_table(key) is table), key=rank
        )
        if self.sums.is_complete:
            rows = table.objects.filter(narrowing, *self._bounds(table))
            rows = rows.order_by(*_descending(*by))
            stored = map(Buyer._make, _read(rows.values_list(*Buyer._fields)))
            buyers = heapq.merge(buyers, (e for e in stored if e.key not in changed), key=rank)
        for buyer in buyers:
            is_wanted = wanted is None or buyer.key in wanted
            if is_wanted and self._has_bought_enough(buyer) and self._is_idle(buyer):
                yield buyer

    def _bounds(self, table: type[AccountSums | GuestSums]) -> Iterator[Any]:
        segment = self.segment
        for is_set, column, compare, bound in (
            (segment.least_orders > 1, "orders", GreaterThanOrEqual, segment.least_orders),
            (segment.least_spent, "spent", GreaterThanOrEqual, segment.least_spent),
            (segment.idle_days, "last_at", LessThan, self.idle_at),
        ):
            if is_set:
                within = table.objects.filter(**{f"{column}__{compare.lookup_name}": bound})
                is_few = _is_few(within.values(column))
                yield Q(pk__in=within.values("pk")) if is_few else compare(Unindexed(column), bound)

    def _has_bought_enough(self, sums: Buyer) -> bool:
        least_spent = self.segment.least_spent
        has_spent = not least_spent or sums.spent >= least_spent
        return has_spent and sums.orders >= self.segment.least_orders

    def _is_idle(self, buyer: Buyer | None) -> bool:
        return not (self.segment.idle_days and buyer and buyer.last_at >= self.idle_at)

    def _with_consent(self, table: QuerySet[Any], column: str) -> Q:
        consenting = partial(_in, column, self._consenting, "address")
        return _narrow(table, self._consenting, consenting).condition

    def _account_narrowings(self) -> Iterator[_Narrowing]:
        """Narrow the accounts to those that may have the tag and the consent."""
        accounts = Customer.objects.order_by("-pk")
        if self.segment.tag and self._can_narrow_accounts:
            tagged = partial(self._accounts_with, self._tagged, "email", "phone")
            yield _narrow(accounts, self._tags, tagged)
        if self.segment.channel and self._can_narrow_accounts:
            columns = ("address", "") if self.by_email else ("", "address")
            consenting = partial(self._accounts_with, self._consenting, *columns)
            yield _narrow(accounts, self._consenting, consenting)

    def _accounts_with(self, rows: QuerySet[Any], email: str, phone: str, is_listed: bool) -> Q:
        """Match the accounts whose email or phone is in those columns of `rows`.

        If both are given, the phone matters only for an account that has no email.
        """
        changed = Q(pk__in=self._changed_accounts)
        by_email = _in("email", rows, email, is_listed) if email else Q()
        by_phone = _in("phone", rows, phone, is_listed) if phone else Q()
        delivered_to = AccountSums.objects.filter(by_phone) if phone else None
        if is_listed:
            found = [Customer.objects.filter(each) for each in (by_email, by_phone) if each]
            first, *others = (
                each.values("pk")
                for each in (*found, Customer.objects.filter(changed), delivered_to)
                if each is not None
            )
            return Q(pk__in=first.union(*others, all=True))
        if delivered_to is not None:
            by_phone |= Q(ExistsForEach(delivered_to.filter(pk=OuterRef("pk"))))
        return changed | by_email | (Q(email="") & by_phone if email and phone else by_phone)

    @property
    def _can_narrow_accounts(self) -> bool:
        """True if the stored sums are right but for a few accounts, which a query can name."""
        return self.sums.is_complete and len(self._changed_accounts) <= FEW

    @cached_property
    def _changed_accounts(self) -> list[int]:
        return [key for key in self.sums.changed_buyers if isinstance(key, int)]

    def _account_sums(self, ids: list[int]) -> dict[int | str, Buyer | None]:
        changed = self.sums.changed_buyers
        stored = ids if self.sums.is_complete else []
        rows = map(Buyer._make, values_among(AccountSums, "key", stored, *Buyer._fields))
        return {e.key: e for e in rows} | {pk: changed[pk] for pk in ids if pk in changed}

    def _accounts_passing(self, accounts: Iterable[tuple[Any, Buyer | None]]) -> list[int]:
        candidates = []
        for (pk, email, own_phone), buyer in accounts:
            if self._is_idle(buyer):
                phone = own_phone or (buyer.phone if buyer else "")
                candidates.append(_Candidate(pk, email, phone, (email or phone,)))
        return self._passing(candidates)

    def _passing(self, candidates: list[_Candidate]) -> list[Any]:
        """Return the keys of those whose addresses have the tag and the consent, and are idle."""
        if self.segment.tag:
            own = {address for each in candidates for address in each.own} - {""}
            rows = self._tagged.filter(Q(email__in=own) | Q(phone__in=own))
            tagged = own.intersection(chain.from_iterable(rows.values_list("email", "phone")))
            candidates = [each for each in candidates if tagged.intersection(each.own)]
        if self.segment.channel:
            addresses = [each.email if self.by_email else each.phone for each in candidates]
            given = self._consenting.filter(address__in=addresses)
            granted = set(given.values_list("address", flat=True))
            candidates = [e for e, at in zip(candidates, addresses, strict=True) if at in granted]
        if self.segment.idle_days:
            recent = ordering_since("phone", {e.phone for e in candidates}, self.idle_since)
            recent |= ordering_since("email", {e.email for e in candidates}, self.idle_since)
            candidates = [e for e in candidates if not (e.email in recent or e.phone in recent)]
        return [each.key for each in candidates]

    @cached_property
    def _consenting(self) -> QuerySet[Consent]:
        return Consent.objects.filter(channel=self.segment.channel, is_granted=True).order_by()

    @cached_property
    def _spellings(self) -> list[str]:
        names = ContactTag.objects.order_by().values_list("name", flat=True).distinct()
        return [name for name in names if spelling_key(name) == spelling_key(self.segment.tag)]

    @property
    def _tags(self) -> QuerySet[ContactTag]:
        return ContactTag.objects.filter(name__in=self._spellings).order_by()

    @property
    def _tagged(self) -> QuerySet[Contact]:
        return Contact.objects.filter(tags__name__in=self._spellings)


def _descending(*columns: str) -> list[str]:
    return [f"-{name}" for name in columns if name]


def _is_few(rows: QuerySet[Any, Any]) -> bool:
    return not rows[FEW:].exists()


def _narrow(
    table: QuerySet[Any], members: QuerySet[Any], matching: Callable[[bool], Q]
) -> _Narrowing:
    """Choose between starting from a filter's `members`, and testing the rows of `table` in order.

    A tag may be common and yet be on few of one table's rows, so a sample of those is tested.
    """
    if _is_few(members):
        return _Narrowing(matching(True), is_listed=True)
    passing = table.filter(matching(False), pk__in=table.values("pk")[:SAMPLE]).count()
    most = min(BATCH * SAMPLE // (passing + 1) // FETCH_COST, 10 * FEW)
    is_listed = most > FEW and not members[most:].exists()
    return _Narrowing(matching(is_listed), is_listed)


def _in(column: str, rows: QuerySet[Any], theirs: str, is_listed: bool) -> Q:
    """Match where `column` is among those of `rows`, by listing them or by seeking each value."""
    if theirs != "pk":
        rows = rows.exclude(**{theirs: ""})
    if is_listed:
        return Q(**{f"{column}__in": rows.values(theirs)})
    return Q(ExistsForEach(rows.filter(**{theirs: OuterRef(column)})))


def _one_of(keys: Collection[Any] | None) -> Q:
    return Q(pk__in=keys) if keys is not None and len(keys) <= FEW else Q()


def _read(rows: QuerySet[Any, Any]) -> Iterator[Any]:
    """Yield the rows, asking for more each time, so that a reader who stops early pays little."""
    start, count = 0, BATCH + BATCH // 10  # some will be passed over
    while True:
        yield from (some := list(rows[start : start + count]))
        if len(some) < count:
            return
        start, count = start + count, min(2 * count, 2 * FEW)


def _batches(items: Iterator[T]) -> Iterator[list[T]]:
    while batch := list(islice(items, BATCH)):
        yield batch
