from datetime import timedelta
from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef, QuerySet
from django.template.response import TemplateResponse
from django.utils import timezone

from dallah.infra.outbox.hold import current_hold
from dallah.infra.outbox.queries import count_failed_jobs
from dallah.shop.accounts.roles import Right, may
from dallah.shop.cash.filters import HELD
from dallah.shop.catalog.models import Product, StockItem, Variant
from dallah.shop.invoices.zatca.status import current_status
from dallah.shop.orders.models import OWED, RETURNING, Order, ReturnState, Status
from dallah.shop.pricing.quote import percent
from dallah.shop.reports.demand import best_sellers, placed_in
from dallah.shop.reports.period import Period
from dallah.shop.reports.queues import queue_of
from dallah.shop.reports.sales import sales_in, summed
from dallah.shop.reports.sums import reading_sums
from dallah.shop.reports.tally import RECENT_DAYS
from dallah.shop.store.models import Store
from dallah.shop.store.vat import charges_vat_without_number, lacks_seller_address
from dallah.shop.webhooks.models import Endpoint
from dallah.web.backoffice import listing
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.dashboard.chart import chart_of
from dallah.web.backoffice.dashboard.checklist import set_up_tasks
from dallah.web.backoffice.messaging.status import trouble
from dallah.web.backoffice.products.search import low_stock
from dallah.web.backoffice.server.notices import server_notices

SHOWN = 6


def home(request: StaffRequest) -> TemplateResponse:
    has_orders, zone = Order.objects.exists(), request.store.time_zone
    with reading_sums(zone):
        context = _waiting(zone)
        if has_orders and may(request.user.role, Right.SEE_REPORTS):
            context["sales"] = _sales(request.store)
    context["on_hold"] = current_hold()
    if may(request.user.role, Right.SEE_REPORTS):
        context["zatca"] = current_status()
    if may(request.user.role, Right.RETRY_JOBS):
        context["server"] = server_notices()
    if may(request.user.role, Right.CHANGE_SETTINGS):
        if charges_vat_without_number(request.store):
            context["unregistered_rate"] = f"{percent(request.store.tax_rate)}%"
        context["unapproved_endpoints"] = Endpoint.objects.filter(
            awaits_approval=True, enabled=True
        )
        context["message_trouble"] = trouble(request.store)
        context["lacks_seller_address"] = lacks_seller_address(request.store)
        tasks = set_up_tasks(request.store, request.user)
        if (done := sum(task.done for task in tasks)) < len(tasks):
            context["set_up"] = {"tasks": tasks, "done": done, "is_open": not has_orders}
            context["is_empty"] = not Product.objects.exists()
    return TemplateResponse(request, "backoffice/dashboard/home.html", context)


def _waiting(zone: ZoneInfo) -> dict[str, object]:
    """The queries are lazy, so the template runs only those that the role may see."""
    waiting = Order.objects.filter(status=Status.PENDING)
    owing = Order.objects.filter(OWED)
    shown = Product.objects.filter(pk=OuterRef("product_id"), status=Product.Status.PUBLISHED)
    low = low_stock().filter(Exists(shown))
    least = low.order_by("quantity", "product_id")[:SHOWN]
    variants = Variant.objects.filter(stock__in=least).select_related("product", "stock")
    lowest = variants.order_by("stock__quantity", "pk")
    return {
        "waiting_count": queue_of("to_confirm", zone).orders,
        "waiting": waiting.order_by("pk")[:SHOWN],
        "to_ship_count": queue_of("to_ship", zone).orders,
        "held_count": Order.objects.filter(HELD).count,
        "return_count": Order.objects.filter(RETURNING, return_state=ReturnState.REQUESTED).count,
        "uncollected_count": queue_of("uncollected", zone).orders,
        "owing_count": queue_of("owed", zone).orders,
        "owing": owing.order_by("pk")[:SHOWN],
        "low_count": lambda: _count_products(low),
        "lowest": lowest[:SHOWN],
        "failed_count": count_failed_jobs,
    }


def _count_products(items: QuerySet[StockItem]) -> str:
    """Count only as far as a list does, since most of a large catalog may be sold out."""
    most = listing.COUNTED_AHEAD
    count = items.values("product_id").distinct()[: most + 1].count()
    return f"{most}+" if count > most else str(count)


def _sales(store: Store) -> dict[str, object]:
    today, zone = timezone.localdate(), store.time_zone
    recent = Period(today - timedelta(days=RECENT_DAYS - 1), today, zone)
    month = Period(today.replace(day=1), today, zone)
    days = sales_in(Period(min(recent.first, month.first), today, zone), "day").by_step
    charted = {day: days[day].net for day in recent.steps("day")}
    return {
        "today": days[today],
        "month": summed(days[day] for day in month.steps("day")),
        "placed_today": placed_in(Period(today, today, zone)),
        "placed_month": placed_in(month),
        "recent": recent,
        "recent_net": sum(charted.values()),
        "chart": chart_of(charted, store.currency),
        "best": best_sellers(recent, SHOWN),
    }
