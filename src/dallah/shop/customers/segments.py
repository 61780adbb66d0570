"""Finds the accounts, guests and imported contacts that pass the customer list's filters.

Candidates are read in the list's order, a batch at a time, until enough have passed. The figures
of accounts and guests come from the reports' sums. A few of those are out of date and replaced in
memory, so SQL only narrows the candidates, and each is then checked in Python.

An imported customer who has come back (`returning.py`) is found once. Where totals matter, that is
as the contact, with the figures of both shops. Otherwise it is as the account or guest.
"""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from itertools import chain, islice, repeat
from typing import Any, NamedTuple, TypeVar

from django.db.models import Expression, F, OuterRef, Q, QuerySet, Value
from django.db.models.lookups import GreaterThanOrEqual, LessThan
from django.utils import timezone
from django.utils.functional import cached_property

from dallah.infra.database.expressions import ExistsForEach, Unindexed
from dallah.infra.database.rows import values_among
from dallah.infra.uuid7 import first_uuid7, milliseconds_of
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.customers import returning
from dallah.shop.customers.contacts import WITHOUT_ACCOUNT, past_sums, past_sums_of, with_past_sums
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


Member = tuple[int, Any]  # a group's place in `Members`, and a key of that group


def members_of(
    segment: Segment, store: Store, *, most: int | None = None, among: Members | None = None
) -> Members:
    """Return the first `most` of each group. `among` keeps to those whom a search has found."""
    with reading_sums(store.time_zone) as sums:
        groups = _Finder(segment, store.currency, sums, among).groups()
        return Members(*([each.key for each in islice(group, most)] for group in groups))


def ranking_of(
    segment: Segment, store: Store, *, most: int | None = None, among: Members | None = None
) -> list[Member]:
    """Return the first `most` of all three groups together, in the order of the segment's sort."""
    with reading_sums(store.time_zone) as sums:
        return list(islice(_Finder(segment, store.currency, sums, among).everyone(), most))


def member_batches(
    segment: Segment, store: Store, *, among: Members | None = None
) -> Iterator[list[Member]]:
    """Yield everyone a few at a time: ranked if the segment is sorted, or else group by group."""
    with reading_sums(store.time_zone) as sums:
        yield from _batches(_Finder(segment, store.currency, sums, among).everyone())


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
    figure: int  # by which the segment is sorted, if it is


class _ContactRow(NamedTuple):
    pk: int
    source: str
    phone: str
    email: str
    figure: int


_NO_ORDERS = Buyer("", 0, 0, 0, 0, "", "")


class _Narrowing(NamedTuple):
    condition: Q
    is_listed: bool  # the query starts from the filter's members, and does not test every row


class _Finder:
    def __init__(self, segment: Segment, currency: str, sums: Sums, among: Members | None) -> None:
        self.segment, self.currency, self.sums, self.among = segment, currency, sums, among
        self.needs_orders = bool(segment.least_orders or segment.least_spent)
        self.needs_totals = bool(self.needs_orders or segment.sort)
        self.idle_since = timezone.now() - timedelta(days=segment.idle_days)
        self.idle_at = milliseconds_of(first_uuid7(self.idle_since))
        self.by_email = segment.channel == Consent.Channel.EMAIL

    def groups(self) -> list[Iterator[_Candidate]]:
        return [self.accounts(), self.guests(), self.contacts()]

    def everyone(self) -> Iterator[Member]:
        groups = [zip(repeat(place), group) for place, group in enumerate(self.groups())]
        ranked = heapq.merge(*groups, key=lambda each: -each[1].figure)
        return (
            (place, each.key) for place, each in (ranked if self.segment.sort else chain(*groups))
        )

    def accounts(self) -> Iterator[_Candidate]:
        wanted = self.among and set(self.among.accounts)
        narrowings = [*self._account_narrowings(), _Narrowing(only := _one_of(wanted), bool(only))]
        condition = Q(*(each.condition for each in narrowings if each.condition))
        accounts = Customer.objects.filter(condition)
        if self.needs_totals:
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
            known = self._sums_of(AccountSums, [row[0] for row in batch])
            pairs = ((row, known.get(row[0])) for row in batch)
            yield from self._accounts_passing(e for e in pairs if not (self.needs_totals and e[1]))

    def guests(self) -> Iterator[_Candidate]:
        narrowing, guests = Q(), GuestSums.objects.order_by("-last_number")
        if self.segment.tag:
            tagged = partial(_in, "key", self._tagged, "phone")
            narrowing &= _narrow(guests, self._tags, tagged).condition
        if self.segment.channel:
            narrowing &= self._with_consent(guests, "email" if self.by_email else "key")
        wanted = self.among and set(self.among.guests)
        for buyers in _batches(self._ranked(GuestSums, narrowing & _one_of(wanted), wanted)):
            imported = self._imported([each.phone for each in buyers])
            imported -= returning.accounts_among(imported).keys()
            yield from self._passing(
                [
                    _Candidate(each.key, each.email, each.phone, (each.phone,), self._figure(each))
                    for each in buyers
                    if each.phone not in imported
                ]
            )

    def contacts(self) -> Iterator[_Candidate]:
        wanted = self._wanted_contacts()
        rows = Contact.objects.filter(WITHOUT_ACCOUNT, _one_of(wanted))
        if self.segment.tag:
            rows = rows.filter(pk__in=self._tags.values("contact_id"))
        for batch in _batches(self._in_order(rows)):
            batch = [row for row in batch if wanted is None or row.pk in wanted]
            buyers = self._buyers_with({row.phone for row in batch if row.source != Source.STAFF})
            candidates = {
                pk: _Candidate(pk, email, phone, (email, phone), figure)
                for pk, _source, phone, email, figure in batch
                if self._is_idle(buyers.get(phone))
            }
            returned = [each for each in candidates.values() if each.phone in buyers]
            if self.by_email:  # the consent may be that of the email which they order with here
                returned = self._passing(
                    [e._replace(email=buyers[e.phone].email) for e in returned]
                )
            passing = {each.key for each in self._passing(list(candidates.values()))}
            if not self.needs_totals:
                passing -= {each.key for each in returned if self._is_wanted(buyers[each.phone])}
            elif self.by_email:
                passing |= {each.key for each in returned}
            kept = without_guests(row[:3] for row in batch if row.pk in passing)
            yield from (candidates[pk] for pk in kept)

    def _in_order(self, contacts: QuerySet[Contact]) -> Iterator[_ContactRow]:
        """Yield the contacts who have bought enough in both shops, in the order asked for."""
        segment, stored = self.segment, contacts
        if segment.channel:
            column = "email" if self.by_email else "phone"
            consents = self._with_consent(Contact.objects.order_by("-pk"), column)
            if self.by_email and self.needs_totals:
                consents |= Q(ExistsForEach(GuestSums.objects.filter(pk=OuterRef("phone"))))
            stored = stored.filter(consents)
        stored = with_past_sums(stored, self.currency)
        figure: Expression = Value(0)
        for name, least in (("orders", segment.least_orders), ("spent", segment.least_spent)):
            total = F(name) + (returning.stored_sum(name) if self.sums.is_complete else 0)
            stored = stored.filter(GreaterThanOrEqual(total, least)) if least else stored
            figure = total if name == segment.sort else figure
        stored = stored.annotate(figure=figure).order_by(
            *_descending(segment.sort and "figure", "pk")
        )
        rows = map(_ContactRow._make, _read(stored.values_list(*_ContactRow._fields)))
        if not self.needs_totals:
            return rows
        changed = returning.phones_of_accounts(self._changed_accounts)
        changed.update(key for key in self.sums.changed_buyers if isinstance(key, str))
        ids = set(returning.imported_among(changed).values())

        def rank(row: _ContactRow) -> tuple[int, int]:
            return -row.figure, -row.pk

        fresh = sorted(self._add_up(contacts, ids), key=rank)
        return heapq.merge(fresh, (row for row in rows if row.pk not in ids), key=rank)

    def _add_up(self, contacts: QuerySet[Contact], ids: set[int]) -> Iterator[_ContactRow]:
        """Measure these contacts in memory, since their buyers' stored sums are out of date."""
        for batch in _batches(iter(ids)):
            found = list(contacts.filter(pk__in=batch).only("source", "phone", "email"))
            past, buyers = (
                past_sums(self.currency, found),
                self._buyers_with({e.phone for e in found}),
            )
            for each in found:
                orders, spent, _last_at = past_sums_of(past, each.email, each.phone)
                own = buyers.get(each.phone, _NO_ORDERS)
                both = own._replace(orders=own.orders + orders, spent=own.spent + spent)
                if self._has_bought_enough(both):
                    yield _ContactRow(
                        each.pk, each.source, each.phone, each.email, self._figure(both)
                    )

    def _wanted_contacts(self) -> set[int] | None:
        if not (among := self.among):
            return None
        phones = set(among.guests).difference(returning.accounts_among(among.guests))
        phones |= returning.phones_of_accounts(among.accounts)
        return {
            *among.contacts,
            *(returning.imported_among(phones).values() if self.needs_totals else ()),
        }

    def _is_wanted(self, buyer: Buyer) -> bool:
        return not self.among or buyer.key in self._wanted_buyers

    @cached_property
    def _wanted_buyers(self) -> set[int | str]:
        return {*self.among.accounts, *self.among.guests} if self.among else set()

    def _imported(self, phones: Collection[str]) -> set[str]:
        """Return those of these phones whose buyers are left for `contacts` to find."""
        return set(returning.imported_among(phones)) if self.needs_totals else set()

    def _buyers_with(self, phones: set[str]) -> dict[str, Buyer]:
        """Return the account or guest that each of these contacts' phones has come back as."""
        accounts = returning.accounts_among(phones)
        known = self._sums_of(AccountSums, accounts.values())
        guests = self._sums_of(GuestSums, phones - {""})
        return {str(phone): each for phone, each in guests.items() if each} | {
            phone: (known.get(pk) or _NO_ORDERS)._replace(key=pk, email="")
            for phone, pk in accounts.items()
        }

    def _figure(self, buyer: Buyer | None) -> int:
        return int(getattr(buyer, self.segment.sort)) if buyer and self.segment.sort else 0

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

    def _sums_of(
        self, table: type[AccountSums | GuestSums], keys: Collection[Any]
    ) -> dict[int | str, Buyer | None]:
        changed = self.sums.changed_buyers
        stored = keys if self.sums.is_complete else []
        rows = map(Buyer._make, values_among(table, "key", stored, *Buyer._fields))
        return {e.key: e for e in rows} | {key: changed[key] for key in keys if key in changed}

    def _accounts_passing(self, accounts: Iterable[tuple[Any, Buyer | None]]) -> list[_Candidate]:
        candidates = []
        for (pk, email, own_phone), buyer in accounts:
            if self._is_idle(buyer):
                phone = own_phone or (buyer.phone if buyer else "")
                candidates.append(
                    _Candidate(pk, email, phone, (email or phone,), self._figure(buyer))
                )
        imported = self._imported([each.phone for each in candidates if not each.email])
        return self._passing([e for e in candidates if e.email or e.phone not in imported])

    def _passing(self, candidates: list[_Candidate]) -> list[_Candidate]:
        """Return those whose addresses have the tag and the consent, and are idle."""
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
        return candidates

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
