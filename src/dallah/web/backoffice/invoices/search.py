"""Finding invoices by their number, their order's number, or the buyer's name or email."""

import re

from django.db.models import OuterRef, Q

from dallah.infra.database.expressions import ExistsForEach
from dallah.shop.invoices.models import Invoice
from dallah.shop.orders.models import Order
from dallah.web.backoffice.listing import has_words, words_of
from dallah.web.backoffice.lookup.indexes import INVOICES, ORDERS
from dallah.web.backoffice.lookup.newest import IndexLookup, Search, newest

MOST_ORDERS = 1000  # if more share a part of an email, the newest invoices soon fill a page


def matching(search: str) -> Search:
    if not search:
        return Search(Q())
    if digits := re.fullmatch("#?([0-9]{1,18})", search):
        number = int(digits[1])
        orders = list(Order.objects.filter(number=number).values_list("pk", flat=True))
        return Search(Q(number=number) | Q(order_id__in=orders))
    named, lookups = has_words("buyer_name", search), [IndexLookup(INVOICES, [words_of(search)])]
    if " " in search or not (search.isascii() or "@" in search):
        return Search(named, lookups)
    # An invoice has no email of its own, so its order is found first.
    emailed = Search(Q(email__icontains=search), [IndexLookup(ORDERS, [(search,)])])
    orders = newest(Order.objects.all(), "number", emailed, MOST_ORDERS + 1, of="id")
    if len(orders) > MOST_ORDERS:
        own = Order.objects.filter(emailed.text, pk=OuterRef("order_id"))
        return Search(named | Q(ExistsForEach(own)))
    numbers = list(Invoice.objects.filter(order_id__in=orders).values_list("number", flat=True))
    return Search(named | Q(number__in=numbers), lookups, keys=numbers)
