"""A merchant brings in a sheet of their own, in Arabic on a phone."""

import pytest

from tests.support.opening import open_shop

pytestmark = pytest.mark.browser

SHEET = "البضاعة;بكم;الكمية\nبن خولاني;١٢٠٫٥٠;3\nشاي;مجاني;1\n"


def test_upload_map_preview_confirm_and_export(live, new_page):
    page = new_page()
    open_shop(page, live.serve("--workers", 1).owner_link)
    page.get_by_role("link", name="إضافة منتج").first.wait_for()
    page.goto(f"{live.url}/admin/products/")
    page.get_by_role("main").get_by_role("link", name="الاستيراد والتصدير").click()
    file = {"name": "جرد.csv", "mimeType": "text/csv", "buffer": SHEET.encode("utf-16")}
    page.get_by_label("اختر ملفًا").set_input_files(file)
    page.get_by_role("button", name="فحص الملف").click()

    page.get_by_label("البضاعة").select_option(label="الاسم")
    page.get_by_label("بكم").select_option(label="السعر")
    page.get_by_role("button", name="فحص الملف").click()
    page.get_by_text("بكم «مجاني»").wait_for()
    with page.expect_download() as refused:
        page.get_by_role("link", name="تنزيل الصفوف المرفوضة").click()
    page.get_by_role("button", name="تأكيد الاستيراد").click()
    page.get_by_text("اكتمل الاستيراد.").wait_for()

    assert "شاي" in refused.value.path().read_text()
    (product,) = live.http.get("/api/v1/products", params={"q": "خولاني"}).json()["items"]
    assert product["variants"][0]["price"] == "120.50"
