"""A long sheet and a large export show their progress, and many variants fit a phone."""

from pathlib import Path

import pytest

from tests.support.browsing import expect
from tests.support.build import order_body
from tests.support.opening import open_shop

pytestmark = pytest.mark.browser

SIZES = "".join(f"S{n},خاتم,45,9,المقاس,{n},ring\n" for n in range(120))
PRODUCTS = f"sku,name,price,stock,option1 name,option1 value,handle\n{SIZES}"


def test_on_a_phone_long_work_goes_from_its_progress_to_its_result(live, new_page):
    live.import_csv(PRODUCTS)
    page = new_page(viewport={"width": 360, "height": 740})
    open_shop(page, live.serve("--workers", 1, DALLAH_RATE_LIMITS="off").owner_link)
    page.get_by_role("link", name="إضافة منتج").first.wait_for()
    for n in range(4):
        body, key = order_body("S1", phone=f"055000000{n}"), {"Idempotency-Key": f"key-{n}"}
        assert live.http.post("/api/v1/orders", json=body, headers=key).status_code == 201

    page.goto(f"{live.url}/admin/courier/")
    sheet = "Order,Collected\n" + "".join(f"{1001 + n},70\n" for n in range(30))
    file = {"name": "sheet.csv", "mimeType": "text/csv", "buffer": sheet.encode()}
    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("button", name="مراجعة الكشف").click()
    page.get_by_role("button", name="تسجيل الكشف").dblclick()
    page.wait_for_url("**/batches/2/")
    expect(page.locator(".figures")).to_contain_text("280.00")
    assert [*map(tuple, live.sql("SELECT DISTINCT paid FROM orders_order"))] == [(7000,)]

    page.goto(f"{live.url}/admin/products/1/")
    page.locator("#variant-7 ~ label").first.locator("input").fill("٥٠")
    page.locator("#variant-9 ~ button").click()
    page.locator("[name=variant-9-barcode]").fill("628")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".save-bar .primary").click()
    expect(page.locator("[name=variant-7-price]")).to_have_value("50.00")

    page.goto(f"{live.url}/admin/export/?as=csv")
    with page.expect_download() as download:
        page.get_by_role("link", name="تنزيل", exact=True).click()
    rows = Path(download.value.path()).read_text().splitlines()
    assert (len(rows), "50.00" in rows[8], "628" in rows[10]) == (121, True, True)
