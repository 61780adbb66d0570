import csv
import io

import pytest
from django.urls import reverse

from dallah.shop.accounts.models import LogEntry
from dallah.shop.cash.models import CourierSheet
from dallah.shop.checkout.choices import PaymentUnavailable
from dallah.shop.fulfilment.progress import confirm_order, deliver_order, ship_order
from dallah.shop.orders.models import Order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.store.models import current_store
from dallah.web.backoffice.log.wording import word_entry
from dallah.web.storefront.order import events_of, steps_of
from tests.support import build, order_steps
from tests.support.html import Page
from tests.web.backoffice.browsing import Form, form_at, press

SETTINGS = "/admin/settings/cash/"


@pytest.fixture
def order(shop):
    build.product(sku="BN", price=12000, stock=10)
    return confirm_order(build.order(("BN", 2)).pk, actor="a")


def upload(client, content, **typed):
    form = form_at(client, "/admin/courier/", "carrier")
    return form.submit(typed, files={"sheet": ("sheet.csv", content)})


def download(client, form=None, **typed):
    """Press a download button, and fetch the file that the next page asks the browser for."""
    form = form or form_at(client, "/admin/courier/", "last")
    page = client.get(
        press(client, "/admin/courier/sheet/", **form.values, **typed).headers["Location"]
    )
    return client.get(page.headers["Refresh"].partition("url=")[2]).content


def numbers_on(sheet):
    return [row[0] for row in csv.reader(io.StringIO(sheet.decode()))][1:]


def test_the_next_sheet_leaves_out_what_was_handed_over_and_a_double_tap_makes_one(owner, order):
    form = form_at(owner, "/admin/courier/", "last")
    first, again = download(owner, form), download(owner, form)
    confirm_order(build.order(("BN", 1)).pk, actor="a")

    assert (numbers_on(first), again) == (["1001"], first)
    assert numbers_on(download(owner)) == ["1002"]
    assert "Orders ready to ship: 0" in owner.get("/admin/courier/").text
    assert CourierSheet.objects.count() == 2


def test_a_change_after_the_hand_over_says_what_to_tell_the_courier(owner, order):
    download(owner)

    mark_paid(order.pk, actor="a", amount=10000)

    page = Page(owner.get(f"/admin/orders/order/{order.pk}/change/")).text
    assert "asked for SAR 265.00. Tell the courier to collect SAR 165.00." in page


def test_staff_say_that_a_row_which_looks_like_a_repeat_is_a_further_payment(owner, order):
    def record(**answers):
        form = Form(owner, page := upload(owner, b"Order,Collected\n1001,100"), "rows")
        for _click in range(2):
            press(owner, "/admin/courier/confirm/", **form.values, **answers)
        return Page(page).text, Order.objects.get().paid

    assert record()[1] == 10000
    text, paid = record()
    assert ("SAR 100.00 is already recorded for this order." in text, paid) == (True, 10000)
    assert record(further="2")[1] == 20000


def test_settings_are_checked_and_saved_with_a_warning_when_nobody_could_pay(owner):
    form = form_at(owner, SETTINGS, "cod_fee")

    for odd in ({"cod_expire_days": "1"}, {"cod_max": "0"}, {"cod_remind_hours": "99999"}):
        assert form.submit(odd).status_code == 422
    assert "If you turn it off, nobody can order." in owner.get(SETTINGS).text
    form.submit({"cod_enabled": [], "cod_fee": "١٠", "cod_max": "500", "cod_expire_days": "3"})

    store = current_store()
    assert (store.cod_fee, store.cod_max, store.cod_expire_days) == (1000, 50000, 3)
    assert "Nobody can order now" in owner.get(SETTINGS).text


def test_a_phone_is_blocked_as_typed_until_it_is_removed(signed_in, order):
    client = signed_in("fulfilment")
    form = form_at(client, "/admin/blocked-phones/", "phone")

    assert form.submit({"phone": "12"}).status_code == 422
    form.submit({"phone": "٠٥٠ ١٢٣ ٤٥٦٧"})
    assert "+966 50 123 4567" in client.get("/admin/blocked-phones/?q=0501234").text
    with pytest.raises(PaymentUnavailable):
        build.order(("BN", 1))
    press(client, "/admin/blocked-phones/remove/", phone="+966501234567")

    assert build.order(("BN", 1)).number == 1002
    assert client.get(SETTINGS).status_code == 403


def test_the_sheet_goes_out_and_comes_back_short(owner, order):
    sheet = download(owner)
    content = order_steps.filled(sheet, {1001: ["T1", "Delivered", "250"]}) + b"77,x\r\n"

    previewed = upload(owner, content, carrier="SMSA")
    assert Order.objects.get().status == "confirmed"
    form = Form(owner, previewed, "rows")
    first, second = (press(owner, "/admin/courier/confirm/", **form.values) for _click in range(2))

    for page in (previewed, first, second):
        assert "Short, and still due: SAR 15.00" in Page(page).text
        assert "Row 3 There is no order 77." in Page(page).text
    assert "nothing new to record" in second.text
    assert Order.objects.values_list("status", "paid", "carrier").get() == (
        "delivered",
        25000,
        "SMSA",
    )
    rest = download(owner, of="cash").decode()
    assert [row["Cash due"] for row in csv.DictReader(io.StringIO(rest))] == ["15.00"]


def test_fulfilment_s_upload_records_no_cash(signed_in, order):
    client = signed_in("fulfilment")
    form = Form(client, upload(client, b"Order,Collected\n1001,265"), "rows")

    page = press(client, "/admin/courier/confirm/", **form.values)

    assert "Your role cannot record cash." in page.text
    assert Order.objects.values_list("status", "paid").get() == ("delivered", 0)


def test_a_bad_file_is_explained(owner):
    for content, cause in ((b"", "The file is empty."), (b'Order,AWB\n1,"x', "Row 2: A quotation")):
        page = upload(owner, content)
        assert (page.status_code, cause in page.text) == (422, True)
    press(owner, "/admin/courier/confirm/", rows="damaged")
    assert "Upload the file again." in owner.get("/admin/courier/").text


def test_cash_with_couriers_is_split_alike_on_every_page(owner, order):
    deliver_order(ship_order(order.pk, actor="a").pk, actor="a")
    ship_order(build.order(("BN", 1)).pk, actor="a")
    build.order(("BN", 3))
    held, coming = (
        "Paid at the door, and still with the courier",
        "On its way, to be paid at the door",
    )

    for path in ("courier/", "orders/?tab=cash", "orders/?tab=cash&q=0501234567"):
        text = Page(owner.get(f"/admin/{path}")).text
        assert f"SAR 410.00 {held}: SAR 265.00 {coming}: SAR 145.00" in text
    assert "SAR 265.00 was paid at the door" in Page(owner.get("/admin/profit/")).text
    sheet = owner.get("/admin/orders/export/").content.decode("utf-8-sig")
    rows = [(row[held], row[coming]) for row in csv.DictReader(io.StringIO(sheet))]
    assert rows == [("265.00", "0.00"), ("0.00", "145.00"), ("0.00", "0.00")]


def test_a_tracking_number_for_a_shipped_order_does_not_ship_it_again(owner, order):
    shipped_at = ship_order(order.pk, actor="a").events.get(kind="shipped").created_at

    preview = upload(owner, b"order,tracking\n1001,290001")
    press(owner, "/admin/courier/confirm/", rows=Page(preview).value("rows"))

    assert "Tracking number: 290001" in Page(preview).text
    timeline = Page(owner.get(reverse("admin:order", args=[order.pk]))).text.partition("Timeline")[
        2
    ]
    assert (timeline.count("Shipped"), timeline.count("Tracking changed")) == (1, 1)
    assert word_entry(LogEntry.objects.latest("pk")).action == "Tracking changed."
    order = Order.objects.get()
    assert dict(steps_of(order, events_of(order)))["shipped"] == shipped_at


def test_a_payments_method_does_not_run_into_its_label(owner, order):
    mark_paid(deliver_order(order.pk, actor="a").pk, actor="a")
    owner.get("/admin/language/?to=ar")

    text = Page(owner.get(reverse("admin:order", args=[order.pk]))).text

    assert "تم استلام المبلغ الطريقة: الدفع عند الاستلام" in text
    assert "المبلغ الدفع" not in text
