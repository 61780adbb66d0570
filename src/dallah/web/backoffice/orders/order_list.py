from typing import Any

from django.core.paginator import Page
from django.db.models import Sum
from django.utils.translation import gettext_lazy

from dallah.shop.cash.filters import reminded
from dallah.shop.cash.floods import largest_floods
from dallah.shop.orders.models import UNCONFIRMED, Order
from dallah.shop.reports.queues import queue_of
from dallah.shop.reports.records import QUEUES
from dallah.shop.reports.sums import reading_sums
from dallah.web.backoffice.listing import PAGE_SIZE, Pages, page_in, page_of, page_of_found
from dallah.web.backoffice.orders.bulk import choices_for
from dallah.web.backoffice.orders.search import found_by
from dallah.web.backoffice.views import ListView

FLOODS_SHOWN = 3
_QUEUES = {"cash": "with_couriers", "unpaid": "uncollected", "owed": "owed"}  # by tab


class OrderList(ListView[Order]):
    template_name = "backoffice/orders/list.html"
    title = gettext_lazy("Orders")

    def get_page(self, search: str) -> Page[Order]:
        found = self.found = found_by(self.request)
        orders, self.sum = Order.objects.annotate(reminded=reminded()), 0
        self.collected = 0  # the part of the cash with couriers that buyers have paid
        queue_name = _QUEUES.get(found.tab)
        if search:
            if queue_name:
                due = Sum(QUEUES[queue_name][1], default=0)
                sums = found.orders.aggregate(due=due, collected=Sum("with_courier", default=0))
                self.sum, self.collected = sums["due"], int(sums["collected"])
            return page_of_found(self.request, orders, "number", found.wanted)
        orders = orders.filter(found.wanted.condition)
        if not queue_name:
            return page_of(self.request, orders.order_by("-pk"))
        zone = self.request.store.time_zone
        with reading_sums(zone):
            queue = queue_of(queue_name, zone)
            page, self.sum = page_in(self.request, Pages([], queue.orders)), queue.amount
            self.collected = queue_of("collected_by_couriers", zone).amount
            days, skipped = queue.locate((page.number - 1) * PAGE_SIZE, page.number * PAGE_SIZE)
            # Few orders are in these tabs. By id, PostgreSQL would look for them among all others.
            shown = orders.filter(days).order_by("-created_at", "-pk")
            page.object_list = list(shown[skipped : skipped + PAGE_SIZE])
        return page

    def get_context(self) -> dict[str, Any]:
        return {
            "tabs": self.found.tabs,
            "tab": self.found.tab,
            "floods": largest_floods(FLOODS_SHOWN) if self.found.tab in ("", *UNCONFIRMED) else [],
            "bulk": choices_for(self.request.user.role, can_book=self.request.store.has_carriers),
            "sum": abs(int(self.sum)),
            "collected": self.collected,
            "to_collect": int(self.sum) - self.collected,
        }
