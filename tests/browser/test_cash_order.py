import pytest

from tests.support import build, order_steps


@pytest.mark.browser
def test_a_cash_order_is_taken_edited_and_settled_from_the_courier_s_sheet(live, new_page):
    page = new_page()
    page.goto(live.serve("--workers", 1).owner_link)
    page.get_by_label("الاسم").fill("نورة")
    page.get_by_label("البريد الإلكتروني").fill("noura@example.com")
    page.get_by_label("كلمة المرور الجديدة").fill(build.PASSWORD)
    page.get_by_label("تأكيد كلمة المرور").fill(build.PASSWORD)
    page.get_by_role("button", name="إنشاء الحساب").click()
    page.get_by_label("اسم المتجر").fill("محمصة نورة")
    page.get_by_role("button", name="افتتاح متجري").click()
    live.import_csv("sku,name,price,stock\nBN,بن خولاني,120,10\n")

    number = order_steps.take_cash_order(page, "بن خولاني", quantity=2)
    order_steps.edit_order(page, number, "بن خولاني", quantity=3, street="شارع العليا 7")
    sheet = order_steps.download_courier_sheet(page)
    order_steps.settle_from_sheet(
        page, order_steps.filled(sheet, {number: ["A1", "تم التسليم", "٣٨٥"]})
    )
    refunded = order_steps.refund_part(page, number, product="بن خولاني")
    order_steps.ship_order(page, order_steps.take_cash_order(page, "بن خولاني"))

    assert all(text in sheet.decode() for text in ("شارع العليا 7", "385.00"))
    assert refunded == "120.00"
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    columns = "status, tracking_number, total, paid, refunded"
    assert live.sql(f"SELECT {columns} FROM orders_order ORDER BY number") == [
        ("delivered", "A1", 38500, 38500, 12000),
        ("shipped", "SM-1001", 14500, 0, 0),
    ]
    assert live.sql("SELECT quantity FROM catalog_stockitem") == [(7,)]
