"""Opening a new shop, in a browser page that reads Arabic."""

from tests.support.live import PASSWORD


def open_shop(page, owner_link, country="SA", name="محمصة نورة"):
    page.goto(owner_link)
    page.get_by_label("الاسم").fill("نورة")
    page.get_by_label("البريد الإلكتروني").fill("noura@example.com")
    page.get_by_label("كلمة المرور الجديدة").fill(PASSWORD)
    page.get_by_label("تأكيد كلمة المرور").fill(PASSWORD)
    page.get_by_role("button", name="إنشاء الحساب").click()
    page.get_by_label("اسم المتجر").fill(name)
    page.get_by_label("الدولة").select_option(country)
    page.get_by_role("button", name="افتتاح متجري").click()
