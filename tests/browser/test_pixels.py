"""Each vendor's script is a stand-in that records what it is told. Nothing leaves the machine."""

import json
from urllib.parse import urlsplit

import pytest

from dallah.shop.pixels.vendors import VENDORS

pytestmark = pytest.mark.browser

# It works through the vendor's queue, and reports each call with the page's address and referrer.
STAND_IN = """{
  const send = (...call) => fetch("https://%s/report", { method: "POST", mode: "no-cors",
    keepalive: true, body: JSON.stringify({ call, at: location.href, from: document.referrer }) });
  %s.forEach((call) => send(...call));
}"""
SCRIPTS = {
    "connect.facebook.net": ("www.facebook.com", "fbq.queue"),
    "analytics.tiktok.com": ("analytics.tiktok.com", "ttq"),
    "sc-static.net": ("tr.snapchat.com", "snaptr.queue"),
    "www.googletagmanager.com": ("region1.google-analytics.com", "dataLayer"),
}


def test_each_vendor_hears_of_a_purchase_once_and_never_its_address(live, new_page):
    live.import_csv("sku,name,price\nBN,بن,45\n")
    live.serve("--workers", 1, "--no-worker")
    live.http.patch("/api/v1/staff/settings", json={"name": "محمصة"}, headers=live.staff_headers())
    ids = json.dumps({key: vendor.example for key, vendor in VENDORS.items()})
    live.sql(f"INSERT INTO pixels_pixels (store_id, ids) VALUES (1, '{ids}')")
    page, heard = new_page(), []

    def vendor(route):
        request = route.request
        host = urlsplit(request.url).hostname
        if request.method == "POST":
            heard.append({"host": host, **json.loads(request.post_data)})
        script = STAND_IN % SCRIPTS[host] if request.method == "GET" else ""
        route.fulfill(content_type="text/javascript", body=script)

    page.context.route(lambda url: not url.startswith(live.url), vendor)

    page.goto(f"{live.url}/products/بن", wait_until="networkidle")
    page.get_by_label("الكمية", exact=True).fill("٢")
    page.get_by_role("button", name="أضف إلى السلة").click()
    page.wait_for_url("**/cart", wait_until="networkidle")
    page.reload(wait_until="networkidle")
    page.goto(f"{live.url}/checkout", wait_until="networkidle")
    page.get_by_label("الاسم الكامل").fill("عميل تجريبي")
    page.get_by_label("رقم الجوال").fill("0501234567")
    page.get_by_label("المدينة", exact=True).select_option(label="الرياض")
    page.get_by_label("الحي").fill("الروضة")
    page.get_by_label("الشارع").fill("شارع الاختبار 1")
    page.get_by_role("button", name="تأكيد الطلب").click()
    page.wait_for_url("**/orders/**")
    secret = page.url.rpartition("/")[2]
    page.reload()
    page.locator("a.brand").click()
    page.wait_for_url(f"{live.url}/", wait_until="networkidle")

    expected = {
        "www.facebook.com": "ViewContent AddToCart InitiateCheckout Purchase",
        "analytics.tiktok.com": "ViewContent AddToCart InitiateCheckout Purchase",
        "tr.snapchat.com": "VIEW_CONTENT ADD_CART START_CHECKOUT PURCHASE",
        "region1.google-analytics.com": "view_item add_to_cart begin_checkout purchase conversion",
    }
    for host, names in expected.items():
        calls = [each["call"] for each in heard if each["host"] == host]
        told = [call for call in calls if call[0] in ("track", "event") and call[2:]]
        assert sorted(call[1] for call in told) == sorted(names.split())
        values = {name: data.get("value", data.get("price")) for _, name, data, *_ in told}
        assert [values[name] for name in names.split()[:4]] == [45, 90, 90, 115]
    assert [each["call"] for each in heard].count(["track", "PageView"]) == 6
    assert secret not in json.dumps(heard)
