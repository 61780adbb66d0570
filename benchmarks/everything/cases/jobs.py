"""How each job comes to be waiting. A scheduled one needs nothing here."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from benchmarks.everything.cases.back_office import ask_for_orders, submit
from benchmarks.everything.cases.base import Case, Request, RunJob, ShopScene
from benchmarks.everything.cases.storefront import paid_webhook, tap_webhook
from benchmarks.everything.discovery import jobs
from benchmarks.everything.generate.products import LARGEST
from benchmarks.everything.outbox import run_here
from benchmarks.everything.providers import PHOTO
from benchmarks.peers import catalog
from dallah.shop.bulk_edits.editing import confirm_bulk_edit, preview_bulk_edit
from dallah.shop.bulk_edits.models import BulkEdit
from dallah.shop.catalog.models import Category, Product, Sale
from dallah.shop.feeds.jobs import start_refreshing
from dallah.shop.fulfilment.undo import cancel_order, refund_order
from dallah.shop.invoices.zatca.units import start_onboarding
from dallah.shop.orders.finding import send_order_link
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.pictures.models import Picture
from dallah.shop.pictures.uploads import add_picture
from dallah.shop.reminders.models import Reminder
from dallah.shop.shipments.booking import book_parcel
from dallah.shop.webhooks.models import Endpoint
from tests.support import accounts, build
from tests.support.fatoora import OTP
from tests.web.backoffice.browsing import form_at
from tests.web.form_routes import order_to_book

JOBS = jobs()
# These take no arguments either, but something other than the schedule enqueues them.
_ALSO_PLAIN = ("make_coming_months", "prune_bulk_edits", "prune_exports", "prune_order_batches")
Cause = Callable[[ShopScene], object]


def cases() -> Iterator[Case]:
    scheduled = [path.rpartition(".")[2] for path in settings.SCHEDULED_JOBS]
    causes = {name: _enqueued(name) for name in (*scheduled, *_ALSO_PLAIN)} | CAUSES
    for name, cause in causes.items():
        yield Case((f"job {name}",), _running(name, cause))


def _running(name: str, cause: Cause) -> Callable[[ShopScene], list[RunJob]]:
    def prepare(s: ShopScene) -> list[RunJob]:
        cause(s)
        return [RunJob(name)]

    return prepare


def _enqueued(name: str, arguments: Callable[[ShopScene], list] = lambda s: []) -> Cause:
    return lambda s: JOBS[name].enqueue(*arguments(s))


def _by_form(route: str) -> Cause:
    return lambda s: submit(s, route)


def _by_request(make: Callable[[ShopScene], Request]) -> Cause:
    def send(s: ShopScene) -> None:
        request = make(s)
        request.client.post(request.url, **request.options).raise_for_status()

    return send


def _of_brand(s: ShopScene) -> list[list[int]]:
    """A hundredth of the catalog."""
    return [list(Product.objects.filter(brand_id=1).values_list("pk", flat=True))]


def _new_sale(s: ShopScene) -> None:
    """A twenty-fourth of the catalog."""
    sale = Sale.objects.create(name="العيد", rate=1000)
    sale.categories.add(Category.objects.get(name=catalog.SHELVES[5][1]))
    JOBS["finish_spreading_sales"].enqueue(None)


def _bulk_edit(s: ShopScene) -> None:
    """It takes turns to hide and to publish 500 products, so that a later turn has work too."""
    ids = list(range(501, 1001))
    is_hidden = not Product.objects.filter(pk__in=ids, status="published").exists()
    preview_bulk_edit(edit := BulkEdit(action="publish" if is_hidden else "unpublish"), ids, "SAR")
    confirm_bulk_edit(edit.pk, actor="test")


def _edit_of_everything(s: ShopScene) -> list[object]:
    ids = list(Product.objects.order_by("pk").values_list("pk", flat=True))
    return [BulkEdit.objects.create(action="unpublish", selected=len(ids)).pk, ids, "SAR"]


def _import(s: ShopScene) -> None:
    form = form_at(s.owner, "/admin/import/", "pictures")
    form.submit(files={"file": ("new.csv", new_products(1000).encode())})


def new_products(count: int) -> str:
    rows = (f"NEW-{each.number},{each.name},120,5" for each in catalog.generate(count))
    return "\n".join(["sku,name,price,stock", *rows])


def _confirm_twenty(s: ShopScene) -> None:
    sku, s.route = build.product(stock=20).variants.get().sku, "orders_bulk"
    buyers = [build.buyer(phone=f"05012345{number:02}") for number in range(20)]
    orders = [
        build.order((sku, 1), buyer=each, client=f"10.{at}.0.1") for at, each in enumerate(buyers)
    ]
    s.owner.send(s.button(action="confirm", order=[str(each.pk) for each in orders]).request())


def _flood(s: ShopScene) -> list[object]:
    return [[str(s.order.pk)], "test"]


def _queued_reminder(s: ShopScene) -> list[str]:
    about = {"kind": "back_in_stock", "state": "queued", "token": "reminder", "language": "ar"}
    variant = s.product.variants.get()
    return [Reminder.objects.create(**about, variant=variant, email="buyer@example.com").token]


def _to_download(s: ShopScene) -> list[int]:
    return [Picture.objects.create(digest="0" * 64, source_url=f"{s.providers.site_url}/a.jpg").pk]


def _unused_picture(s: ShopScene) -> Picture:
    picture = add_picture(PHOTO)
    run_here("resize_picture")
    Picture.objects.filter(pk=picture.pk).update(delete_after=timezone.now() - timedelta(days=9))
    picture.refresh_from_db()
    return picture


def _picture_files(s: ShopScene) -> list[list[str]]:
    picture = _unused_picture(s)
    Picture.objects.filter(pk=picture.pk).delete()
    return [[name for *_, name in picture.sizes], [picture.digest]]


def _refund(s: ShopScene) -> None:
    _by_request(paid_webhook)(s)
    run_here("settle_notice")
    order = cancel_order(s.card_order.pk, actor="test")
    refund_order(order.pk, None, actor="test", version=order.version)


def _paid_attempt(s: ShopScene) -> list[str]:
    attempt = s.attempt
    s.providers.stripe.pay()
    return [str(attempt.order_id), str(attempt.id)]


def _held_delivery(s: ShopScene) -> list[int]:
    Endpoint.objects.update(awaits_approval=True)
    s.order_after(mark_paid)
    Endpoint.objects.update(awaits_approval=False)
    return [Endpoint.objects.earliest("pk").pk]


def _test_gateway(s: ShopScene) -> None:
    s.enable("stripe")
    s.route = "gateway_test"
    s.owner.send(s.form("stripe", phone="0501234567").request())


def _test_carrier(s: ShopScene) -> None:
    s.route = "carrier_test"
    s.owner.send(s.form("smsa", short_address="RRRD2929").request())


def _book(s: ShopScene) -> None:
    order = order_to_book(s)
    s.enable("smsa")
    book_parcel(order.pk, "smsa", actor="test")


def _edit_for_feeds(s: ShopScene) -> None:
    build.edit_product(Product(pk=LARGEST), summary=str(timezone.now()))
    start_refreshing()


CAUSES: dict[str, Cause] = {
    **dict.fromkeys(("mail_buyer", "mail_merchant", "message_buyer"), lambda s: s.order),
    "message_merchant": lambda s: s.order,
    **dict.fromkeys(
        ("make_invoice_pdf", "send_to_zatca", "deliver_webhook"), lambda s: s.order_after(mark_paid)
    ),
    "send_test_mail": _by_form("mail_test"),
    "mail_invitation": _by_form("staff"),
    "back_up_now": _by_form("backups"),
    "run_channel_test": _by_form("channel_test"),
    "sync_templates": _by_form("channel_templates"),
    "onboard_with_zatca": lambda s: start_onboarding(OTP, "production"),
    "run_gateway_test": _test_gateway,
    "run_carrier_test": _test_carrier,
    "finish_spreading_sales": _new_sale,
    "reindex_products": _enqueued("reindex_products", _of_brand),
    "follow_brand_change": _enqueued("follow_brand_change", _of_brand),
    "follow_stock": _enqueued("follow_stock", lambda s: [[LARGEST]]),
    "forget_words": _enqueued("forget_words", lambda s: [list(catalog.BRANDS)]),
    "prepare_export": lambda s: ask_for_orders(s, days=7),
    "run_order_batch": _confirm_twenty,
    "select_bulk_products": _enqueued(
        "select_bulk_products",
        lambda s: [BulkEdit.objects.create(action="unpublish").pk, "", "SAR"],
    ),
    "prepare_bulk_edit": _enqueued("prepare_bulk_edit", _edit_of_everything),
    "run_import": _import,
    "run_bulk_edit": _bulk_edit,
    "answer_order": _by_request(tap_webhook),
    "cancel_rest_of_flood": _enqueued("cancel_rest_of_flood", _flood),
    "mail_reminder": _enqueued("mail_reminder", _queued_reminder),
    "mail_order_link": lambda s: send_order_link(s.order),
    "mail_account_link": lambda s: accounts.ask_for_link(s.visitor, "buyer@example.com"),
    "resize_picture": lambda s: add_picture(PHOTO),
    "download_picture": _enqueued("download_picture", _to_download),
    "delete_due_pictures": lambda s: (_unused_picture(s), JOBS["delete_due_pictures"].enqueue()),
    "delete_files": _enqueued("delete_files", _picture_files),
    "register_carrier_webhook": lambda s: s.enable("oto"),
    "register_gateway_webhook": lambda s: s.enable("tabby"),
    "sync_shipment": _book,
    "refresh_feeds": _edit_for_feeds,
    "send_message": lambda s: (s.order, run_here("message_buyer")),
    "settle_notice": _by_request(paid_webhook),
    "check_payment": _enqueued("check_payment", _paid_attempt),
    "send_refund": _refund,
    "release_deliveries": _enqueued("release_deliveries", _held_delivery),
}
