import csv
import io

import pytest

from dallah.shop.checkout.terms import PaymentUnavailable
from dallah.shop.fulfilment.progress import confirm_order
from dallah.shop.orders.models import Order
from dallah.shop.store.models import current_store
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
    sheet = owner.get("/admin/courier/sheet/").content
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
    rest = owner.get("/admin/courier/sheet/?of=cash").content.decode()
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
