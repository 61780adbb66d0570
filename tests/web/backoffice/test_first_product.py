import pytest

from tests.support import build
from tests.support.live import wait_for
from tests.support.opening import open_shop


@pytest.mark.browser
def test_from_the_owner_link_to_a_product_on_a_phone_in_arabic(live, new_page):
    page = new_page()
    open_shop(page, live.serve("--workers", 1).owner_link, country="KW")

    page.get_by_role("link", name="إضافة منتج").first.click()
    page.get_by_label("الاسم", exact=True).fill("بن خولاني")
    page.get_by_label("السعر", exact=True).fill("٤٫٢٥٠")
    page.get_by_label("اختر صورًا").set_input_files(
        {"name": "bag.jpg", "mimeType": "image/jpeg", "buffer": build.image_bytes()}
    )
    page.get_by_role("textbox", name="الوصف", exact=True).click()
    page.get_by_role("button", name="قائمة نقطية").click()
    page.get_by_role("button", name="عريض").click()
    page.keyboard.type("محمص اليوم")
    page.get_by_text("إضافة خيار", exact=True).click()
    page.get_by_label("اسم الخيار", exact=True).first.fill("الوزن")
    page.get_by_label("القيم", exact=True).first.fill("ربع كيلو\nنصف كيلو")
    page.get_by_role("button", name="إنشاء الأصناف من الخيارات").click()
    page.get_by_role("group", name="الصنف 2").get_by_label("السعر", exact=True).fill("8")
    page.get_by_label("الاسم", exact=True).press("Enter")
    page.get_by_text("تم حفظ «بن خولاني».").wait_for()

    assert page.evaluate("document.documentElement.scrollWidth") == 390
    product = live.http.get("/api/v1/products/بن-خولاني").json()
    assert [variant["price"] for variant in product["variants"]] == ["4.250", "8.000"]
    assert "<li><b>محمص اليوم</b></li>" in live.http.get(product["url"]).text
    wait_for(lambda: "/media/" in live.http.get(product["url"]).text, what="the picture")
