"""The customer list, its filters and its file."""

import json
from collections.abc import Iterator
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.core.paginator import Page
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_safe
from django_stubs_ext import StrOrPromise

from dallah.infra.database.replicas import on_replica
from dallah.infra.database.rows import values_among
from dallah.infra.filesystem.data_folder import run_path
from dallah.infra.spreadsheets.csv_writer import Cell, csv_chunks
from dallah.shop.accounts.roles import Right
from dallah.shop.customers.models import Consent, Contact, Customer, PastOrder
from dallah.shop.customers.segments import (
    Member,
    Members,
    Segment,
    member_batches,
    members_of,
    ranking_of,
    record_export,
    without_guests,
)
from dallah.shop.money import decimal_string
from dallah.shop.orders.models import Order
from dallah.shop.refusal import BadInput, Refusal
from dallah.shop.store.models import Store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.customers import search as customer_search
from dallah.web.backoffice.customers.rows import Row, rows_of
from dallah.web.backoffice.exports.base import Export, dated_name
from dallah.web.backoffice.exports.views import send_or_prepare
from dallah.web.backoffice.forms.base import Form
from dallah.web.backoffice.forms.fields import MoneyField, QuantityField
from dallah.web.backoffice.listing import PAGE_SIZE, Pages, page_in, reach_of, search_of
from dallah.web.backoffice.views import ListView

MOST_IN_A_REQUEST = 300  # rows in each table that the file is made from
FEW, EVERY = 1000, 10**8  # matches of a search
_SHORTCUTS: list[tuple[StrOrPromise, dict[str, Any]]] = [
    (gettext_lazy("All"), {}),
    (gettext_lazy("No order in 60 days"), {"idle_days": 60, "least_orders": 1}),
    (gettext_lazy("Ordered more than once"), {"least_orders": 2}),
    (gettext_lazy("Those who spent most"), {"sort": "spent"}),
]
_HEADINGS = (  # of the groups in `Members`
    gettext_lazy("With an account"),
    gettext_lazy("Without an account"),
    gettext_lazy("From the old shop"),
)


class SegmentForm(Form):
    idle_days = QuantityField(label=gettext_lazy("Days with no order"), required=False, most=3650)
    least_orders = QuantityField(label=gettext_lazy("Fewest orders"), required=False)
    least_spent = MoneyField(label=gettext_lazy("Spent at least"), required=False)
    tag = forms.CharField(label=gettext_lazy("With the tag"), required=False, max_length=255)
    channel = forms.ChoiceField(
        label=gettext_lazy("Marketing consent"),
        required=False,
        choices=[("", "—"), *Consent.Channel.choices],
    )
    sort = forms.ChoiceField(
        label=gettext_lazy("Listed first"),
        required=False,
        choices=[
            ("", gettext_lazy("The newest")),
            ("spent", gettext_lazy("Those who spent most")),
            ("orders", gettext_lazy("Those with most orders")),
        ],
    )

    def segment(self) -> Segment | None:
        """`None` if the form has errors to show."""
        if not self.is_valid():
            return None
        return Segment(**{name: value for name, value in self.cleaned_data.items() if value})


class CustomerList(ListView[Customer]):
    """Lists accounts, guests and contacts together, since staff cannot know which a caller is."""

    template_name = "backoffice/customers/list.html"
    title = gettext_lazy("Customers")

    def get_page(self, search: str) -> Page[Any]:
        self.form = SegmentForm(self.request.store, self.request.GET)
        segment, reach = self.form.segment(), None
        self.segment, self.is_filtered = segment, segment != Segment()
        self.members, self.ranking = Members([], [], []), list[Member]()
        if segment and self.is_filtered:
            reach, store = reach_of(self.request, searching=False), self.request.store
            found = _searched(search)
            if segment.sort:
                self.ranking = on_replica(
                    lambda: ranking_of(segment, store, most=reach, among=found)
                )
            else:
                self.members = on_replica(
                    lambda: members_of(segment, store, most=reach, among=found)
                )
        elif segment:
            reach = reach_of(self.request, searching=bool(search))
            self.members = _found(search, reach)
        count = max(len(self.ranking), *self.members.sizes)
        return page_in(self.request, Pages(range(count), count, reach))

    def get_rows(self) -> list[object]:
        """Return each group's heading and its share of the page. A ranking is one list."""
        shown = slice((self.page.number - 1) * PAGE_SIZE, self.page.number * PAGE_SIZE)
        currency = self.request.store.currency
        if self.ranking:
            return [("", rows_of(self.ranking[shown], currency))]
        accounts, guests, contacts = self.members
        listed = _not_yet_listed(contacts[shown], accounts)
        groups: list[list[Any]] = [accounts[shown], guests[shown], listed]
        return [
            (_HEADINGS[place], rows_of([(place, key) for key in keys], currency))
            for place, keys in enumerate(groups)
            if keys
        ]

    def get_context(self) -> dict[str, Any]:
        return {
            "has_past_orders": PastOrder.objects.exists(),
            "form": self.form,
            "shortcuts": [
                (urlencode(filters), label, self.segment == Segment(**filters))
                for label, filters in _SHORTCUTS
            ],
            "is_custom": all(self.segment != Segment(**filters) for _label, filters in _SHORTCUTS),
            "is_filtered": self.is_filtered,
            "count": sum(self.members.sizes) + len(self.ranking),
        }


class CustomersExport(Export):
    """All who match the list's search and filters."""

    title = gettext_lazy("Customers")
    needs = Right.MANAGE_CUSTOMERS

    def __init__(self, request: StaffRequest) -> None:
        super().__init__(request)
        if (segment := SegmentForm(request.store, request.GET).segment()) is None:
            raise BadInput(_("Correct the filters, then download the list again."))
        self._segment, self.name = segment, dated_name("customers")

    def is_small(self) -> bool:
        tables = (Order.objects, Customer.objects, Contact.objects)
        return not any(each.order_by()[MOST_IN_A_REQUEST:].exists() for each in tables)

    def start(self) -> Iterator[bytes]:
        """The customers' keys wait on disk, so that neither memory nor a snapshot is held."""
        found = _searched(search_of(self.request))
        keys = TemporaryFile("w+", dir=run_path(""))  # noqa: SIM115 (`_rows` closes it)

        def write_keys() -> None:  # again from the start, if a replica fails
            keys.seek(0)
            keys.truncate()
            self.total = 0
            for batch in member_batches(self._segment, self.request.store, among=found):
                keys.write(json.dumps(batch) + "\n")
                self.total += len(batch)

        on_replica(write_keys)
        record_export(self.total)
        return csv_chunks(self._rows(keys))

    def _rows(self, keys: IO[str]) -> Iterator[list[Cell]]:
        store = self.request.store
        with keys:
            yield _header()
            keys.seek(0)
            for batch in map(json.loads, keys):
                members = [(place, key) for place, key in batch]
                yield from _cells(rows_of(members, store.currency), store)
                self.advance(len(batch))


@require_safe
def export_list(request: StaffRequest) -> HttpResponseBase:
    try:
        return send_or_prepare(CustomersExport(request))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(f"{reverse('admin:customers')}?{request.GET.urlencode()}")


def _found(search: str, most: int) -> Members:
    return Members(
        customer_search.accounts(search, most),
        customer_search.guests(search, most),
        customer_search.contacts(search, most),
    )


def _searched(search: str) -> Members | None:
    found = _found(search, FEW) if search else None  # which the indexes can answer
    return _found(search, EVERY) if found and max(found.sizes) >= FEW else found


def _not_yet_listed(contacts: list[int], accounts: list[int]) -> list[int]:
    """Leave out the contacts that only hold a guest's notes, and those of these accounts."""
    rows = values_among(Contact, "id", contacts, "id", "source", "phone", "email")
    owners = values_among(Customer, "email", filter(None, (row[3] for row in rows)), "id", "email")
    listed = {email for pk, email in owners if pk in accounts}
    kept = set(without_guests(row[:3] for row in rows if row[3] not in listed))
    return [pk for pk in contacts if pk in kept]


def _header() -> list[Cell]:
    return [
        *(_("Name"), _("Phone"), _("Email"), _("City"), _("Type"), _("Number of orders")),
        *(_("Total spent"), _("Currency"), _("Last order"), _("Orders refused")),
        *(
            _("Consents to marketing: %(channel)s") % {"channel": label}
            for label in Consent.Channel.labels
        ),
        *(_("Tags"), _("Notes")),
    ]


def _cells(rows: list[Row], store: Store) -> list[list[Cell]]:
    addresses = {
        each for row in rows for each in (row.email.lower(), row.imported_email, row.phone)
    }
    consents = Consent.objects.filter(address__in=addresses, is_granted=True).order_by()
    granted = set(consents.values_list("channel", "address"))
    answers, comma, zone = {True: _("Yes"), False: _("No")}, _(", "), store.time_zone
    channels = Consent.Channel.values

    def with_one_email(row: Row) -> Row:
        """Of two, prefer one that may be mailed, and then the one that was not merely typed."""
        emails = [each for each in (row.imported_email, row.email) if each]
        return row._replace(
            email=max(emails, key=lambda e: ("email", e.lower()) in granted, default="")
        )

    return [
        [
            *(row.name, row.phone, row.email, row.city, str(_HEADINGS[row.group]), row.orders),
            *(Decimal(decimal_string(row.spent, store.currency)), store.currency),
            *(row.last_at and row.last_at.astimezone(zone).date(), row.refused),
            *(
                answers[(each, row.email.lower() if each == "email" else row.phone) in granted]
                for each in channels
            ),
            comma.join(tag.name for tag in row.contact.tags.all()) if row.contact else "",
            row.contact.note if row.contact else "",
        ]
        for row in map(with_one_email, rows)
    ]
