"""Filters orders by tab, and searches them by number, buyer, company or tracking number."""

import re
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from dallah.shop.cash.filters import HELD, UNANSWERED, UNCOLLECTED, WITH_COURIERS, reminded
from dallah.shop.orders.models import (
    NEEDS_SHORT_ADDRESS,
    OF_BUSINESS,
    OWED,
    RETURNING,
    Order,
    Status,
)
from dallah.shop.store.vat_numbers import tidy_vat_number
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.listing import Tab, has_words, search_of, tabs_of, words_of
from dallah.web.backoffice.lookup.indexes import COMPANIES, EDGE, ORDERS
from dallah.web.backoffice.lookup.newest import IndexLookup, Search

SHORTEST_PHONE_PART = 6  # fewer digits than this match only a phone's end
SHORTEST_PHONE_END = 4


class OrderFilter(NamedTuple):
    wanted: Search
    tab: str
    tabs: list[Tab]
    search: str

    @property
    def orders(self) -> QuerySet[Order]:
        return Order.objects.filter(self.wanted.condition)


def found_by(request: StaffRequest) -> OrderFilter:
    kinds = {"": (_("All"), Q())}
    kinds |= {status.value: (str(status.label), Q(status=status)) for status in Status}
    kinds |= {
        "call": (_("To call"), UNANSWERED & Q(reminded())),
        "cash": (_("Cash with couriers"), WITH_COURIERS),
        "unpaid": (_("Money not collected"), UNCOLLECTED),
        "held": (_("On hold"), HELD),
        "owed": (_("Money to refund"), OWED),
        "returns": (_("Return requests"), RETURNING),
    }
    if request.store.country.has_short_address or request.GET.get("tab") == "no_address":
        kinds["no_address"] = (_("No national address"), NEEDS_SHORT_ADDRESS)
    # A phone shows only the first few, so those that need work come first.
    first = (
        "",
        Status.PENDING.value,
        Status.CONFIRMED.value,
        "cash",
        "unpaid",
        "owed",
        "returns",
        "call",
    )
    tab, tabs = tabs_of(request, {key: kinds[key][0] for key in (*first, *kinds)})
    search = search_of(request)
    wanted = matching(search)
    if len(search) > 1 and request.store.vat_number:  # one character is in no index
        wanted = _or_by_company(wanted, search)
    return OrderFilter(wanted.within(kinds[tab][1]), tab, tabs, search)


def _or_by_company(wanted: Search, search: str) -> Search:
    """Also match a company's name or VAT number."""
    vat_number = tidy_vat_number(search) or search
    company = has_words("business__name", search) | Q(business__vat_number__iexact=vat_number)
    lookup = IndexLookup(COMPANIES, [words_of(search), (EDGE + vat_number + EDGE,)])
    return wanted._replace(
        text=wanted.text | OF_BUSINESS & company, lookups=[*wanted.lookups, lookup]
    )


def matching(search: str) -> Search:
    if not search:
        return Search(Q())
    found, choices = Q(tracking_number__iexact=search), [(EDGE + search + EDGE,)]
    digits = re.sub(r"[\s#+()\-]", "", search)
    if not re.fullmatch("[0-9]{1,18}", digits):
        found |= has_words("name", search) | Q(email__icontains=search)
        return Search(found, [IndexLookup(ORDERS, [*choices, words_of(search)])])
    found |= Q(number=int(digits))
    # Phones are stored with their calling code, and without the zeros dialled before either.
    if len(part := digits.lstrip("0")) >= SHORTEST_PHONE_PART:
        found |= Q(phone__contains=part)
        choices.append((part,))
    elif len(digits) >= SHORTEST_PHONE_END and "#" not in search:
        found |= Q(phone__endswith=digits)
        choices.append((digits + EDGE,))
    return Search(found, [IndexLookup(ORDERS, choices)], keys=[int(digits)])
