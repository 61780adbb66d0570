"""The back office's and the account's routes. Each form is the one that the tests submit."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from benchmarks.everything.cases.base import Case, Request, ShopScene, Work, posting
from benchmarks.everything.discovery import back_office_paths, path_from
from benchmarks.everything.generate.products import LARGEST
from benchmarks.everything.outbox import run_here
from dallah.shop.cash.models import CourierSheet
from dallah.shop.catalog.models import Brand, Category
from dallah.shop.invoices.models import Invoice, ZatcaDocument, ZatcaUnit
from dallah.shop.orders.models import Order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.transfer.models import Import
from dallah.web.backoffice.exports.jobs import prepare_export
from tests.web.backoffice.browsing import Form, form_at
from tests.web.backoffice.test_import import upload
from tests.web.form_routes import READ_ONLY, SUBMISSIONS, FilledForm, filled

PATHS = back_office_paths()
LEFT_OUT = {"health_examine", "backup_download", "unknown"}  # see `reasons`


def cases() -> Iterator[Case]:
    for route in sorted(READ_ONLY & PATHS.keys() - LEFT_OUT):
        if route in ADDRESSES or "{" not in PATHS[route]:
            yield Case((f"GET {PATHS[route]}",), _opening(route), writes=route in ADDRESSES)
    for route, fill in SUBMISSIONS.items():
        if route not in LEFT_OUT:
            yield _form_case(route, fill)
    for (route, note), fill in LARGE_FORMS.items():
        yield _form_case(route, fill)._replace(note=note, once=True)


def submit(s: ShopScene, route: str) -> None:
    """Send a route's form, for the jobs that it leaves."""
    s.route = route
    form = SUBMISSIONS[route](s)
    reply = form.client.send(form.request())
    assert reply.status_code in (200, 302, 303), reply.status_code  # noqa: S101


def _form_case(route: str, fill: Callable[[ShopScene], FilledForm]) -> Case:
    def prepare(s: ShopScene) -> list[Work]:
        s.route = route
        if route.startswith("zatca"):  # these forms expect a shop that is not connected
            ZatcaUnit.objects.update(state=ZatcaUnit.State.ENDED)
        form = fill(s)
        return [Request(form.client, "GET", form.url, is_optional=True), posting(form)]

    path = PATHS.get(route) or path_from(route)
    return Case((f"GET {path}", f"POST {path}"), prepare)


def _opening(route: str) -> Callable[[ShopScene], list[Work]]:
    def prepare(s: ShopScene) -> list[Work]:
        s.route = route
        url = ADDRESSES[route](s) if route in ADDRESSES else s.url()
        return [Request(s.owner, "GET", url, statuses=(302,) if route in REDIRECTS else (200,))]

    return prepare


def _newest(count: int, **columns: object) -> list[Order]:
    return list(Order.objects.filter(**columns).order_by("-pk")[:count])


def _long_order() -> Order:
    return next(each for each in _newest(200, status="delivered") if each.lines.count() > 3)


def _signed() -> ZatcaDocument:
    return ZatcaDocument.objects.exclude(unit=None).latest("number")


def _invoice_pdf(s: ShopScene) -> str:
    order = s.order_after(mark_paid)
    run_here("make_invoice_pdf")
    return s.url(order, Invoice.objects.get(order=order).number)


def _import(s: ShopScene) -> str:
    upload(s.owner)
    return s.url(Import.objects.latest("pk"))


def ask_for_orders(s: ShopScene, days: int) -> None:
    """Have a job export the last days' orders, however few they are."""
    download = s.download
    download.query, download.language = f"first={timezone.localdate() - timedelta(days)}", "ar"
    download.name, download.content_type = "orders.csv", "text/csv"
    download.save()
    prepare_export.enqueue(download.pk)


def _prepared_download(s: ShopScene) -> str:
    ask_for_orders(s, days=1)
    run_here("prepare_export")
    return s.url(s.download)


def _courier_sheet(s: ShopScene) -> str:
    ids = [str(each.pk) for each in _newest(500, status="shipped")]
    return s.url(CourierSheet.objects.create(is_hand_over=False, order_ids=ids, actor="test"))


REDIRECTS = {"language", "design_preview", "look_preview"}
ADDRESSES: dict[str, Callable[[ShopScene], str]] = {
    "order": lambda s: s.url(_long_order()),
    "order_slip": lambda s: s.url(_newest(1, status="confirmed")[0]),
    "orders_labels": lambda s: f"{s.url()}?n={s.booked_order.number}",
    "orders_parcels": lambda s: f"{s.url()}?n={s.booked_order.number}",
    "bulk_edit_progress": lambda s: s.url(s.running_bulk_edit),
    **dict.fromkeys(("order_batch", "order_batch_progress"), lambda s: s.url(s.order_batch)),
    **dict.fromkeys(("download", "download_progress"), lambda s: s.url(s.download)),
    "download_file": _prepared_download,
    "courier_sheet": _courier_sheet,
    "invoice_pdf": _invoice_pdf,
    "import_progress": _import,
    "import_refused": _import,
    "zatca_xml": lambda s: s.url(_signed()),
}


def _bulk(action: str, status: str) -> Callable[[ShopScene], FilledForm]:
    return lambda s: s.button(
        action=action, order=[str(each.pk) for each in _newest(100, status=status)]
    )


def _upload_sheet(s: ShopScene) -> FilledForm:
    rows = (f"{each.number},delivered,{each.total / 100}" for each in _cash_orders())
    sheet = "\n".join(["order,outcome,collected", *rows]).encode()
    return filled(form_at(s.owner, "/admin/courier/", "carrier"), files={"sheet": ("a.csv", sheet)})


def _cash_orders() -> list[Order]:
    return _newest(500, status="shipped", payment_method="cod")


def _confirm_sheet(s: ShopScene) -> FilledForm:
    page = s.owner.send(_upload_sheet(s).request())
    if page.is_redirect:  # a job checks a long sheet
        run_here("run_order_batch")
        page = s.owner.get(page.headers["Location"], follow_redirects=True)
    return filled(Form(s.owner, page, "rows"), url=reverse("admin:courier_confirm"))


def _edit_everything(s: ShopScene) -> FilledForm:
    return s.button(action="unpublish", scope="all")


# The same forms on the generated records, where the work depends on how large those are.
LARGE_FORMS: dict[tuple[str, str], Callable[[ShopScene], FilledForm]] = {
    ("product", "saving 250 variants"): lambda s: s.form(LARGEST, summary="قطعة مميزة"),
    ("category", "renaming a top one"): lambda s: s.form(Category.objects.first(), name_en="Top"),
    ("brand", "renaming one in use"): lambda s: s.form(Brand.objects.first(), name_en="First"),
    ("sale_add", "on a top category"): lambda s: s.form(
        name="العيد", rate="10", categories=Category.objects.earliest("pk").pk
    ),
    ("bulk_edit_start", "every product"): _edit_everything,
    ("orders_bulk", "100 slips"): _bulk("slips", "confirmed"),
    ("courier", "up to 500 rows"): _upload_sheet,
    ("courier_confirm", "up to 500 rows"): _confirm_sheet,
    ("orders_bulk", "delivering up to 100"): _bulk("deliver", "shipped"),
    ("customer_export", "an account"): lambda s: s.button(2),
    ("review_settings", "staying on"): lambda s: s.button(
        reviews_enabled="on", asks_for_reviews="on"
    ),
}
