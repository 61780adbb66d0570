import pytest

pytestmark = pytest.mark.browser

SHOPIFY = """Handle,Title,Option1 Name,Option1 Value,Variant SKU,Variant Inventory Tracker,\
Variant Inventory Qty,Variant Price
بن-هرري,بن هرري,الوزن,250 غرام,H-250,shopify,9,45.00
بن-هرري,,,500 غرام,H-500,shopify,9,80.00
بن-هرري,,,كيلو,H-1000,shopify,0,150.00
"""


@pytest.fixture
def roaster(live):
    live.import_csv(SHOPIFY)
    return live.serve("--workers", 1)


def fits_the_screen(page):
    return page.locator("html").evaluate("html => html.scrollWidth") <= 390


@pytest.mark.parametrize("javascript", [pytest.param(True, marks=pytest.mark.slow), False])
def test_a_shopper_searches_chooses_and_buys_in_arabic_on_a_phone(roaster, new_page, javascript):
    page = new_page(java_script_enabled=javascript)
    page.goto(roaster.url)
    page.get_by_role("combobox" if javascript else "searchbox").fill("البن الهرري")
    page.get_by_role("button", name="بحث", exact=True).click()
    page.get_by_role("link", name="بن هرري", exact=True).click()
    page.get_by_label("500 غرام").check()
    assert fits_the_screen(page)
    page.get_by_role("button", name="أضف إلى السلة").click()
    page.locator(".change").get_by_role("button", name="زيادة الكمية").click()
    page.locator("output", has_text="2").wait_for()
    assert fits_the_screen(page)
    page.get_by_role("link", name="إتمام الطلب").click()
    page.get_by_label("الاسم الكامل").fill("عميل تجريبي")
    page.get_by_label("رقم الجوال").fill("٠٥٠١٢٣٤٥٦٧")
    page.get_by_label("المدينة", exact=True).select_option(label="مدينة أخرى")
    page.get_by_label("اسم المدينة").fill("تنومة")
    page.get_by_label("الحي").fill("الروضة")
    page.get_by_label("الشارع").fill("شارع الاختبار 1")
    page.get_by_label("العنوان الوطني").fill("rrrd ٢٩٢٩")
    assert fits_the_screen(page)
    page.get_by_role("button", name="تأكيد الطلب").click()

    page.get_by_role("heading", name="شكرًا لك، عميل تجريبي").wait_for()
    assert page.locator("html").get_attribute("dir") == "rtl"
    assert fits_the_screen(page)
    [order] = roaster.http.get("/api/v1/staff/orders", headers=roaster.staff_headers()).json()[
        "items"
    ]
    assert (order["total"], order["lines"][0]["sku"]) == ("185.00", "H-500")
    assert (order["address"]["city"], order["address"]["short_address"]) == ("تنومة", "RRRD2929")


def test_choosing_a_variant_shows_its_price_and_stock_and_the_cart_shows_its_count(
    roaster, new_page
):
    page = new_page()
    page.goto(f"{roaster.url}/en/products/بن-هرري")

    page.get_by_label("كيلو").check()
    assert page.locator(".offer").inner_text().split() == ["SAR", "150.00", "Sold", "out"]
    assert page.get_by_role("button", name="Sold out").is_disabled()

    page.get_by_label("250 غرام").check()
    page.get_by_role("button", name="One more").click()
    page.get_by_role("button", name="Add to cart").click()
    page.get_by_role("dialog").wait_for()
    page.goto(f"{roaster.url}/en/")
    assert page.locator("[data-cart-count]").inner_text() == "2"


def test_buying_by_keyboard_alone(roaster, new_page):
    page = new_page()

    def tab_to(selector):
        page.wait_for_selector(selector)
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("wanted => document.activeElement.matches(wanted)", selector):
                return
        raise AssertionError(f"Tab never reached {selector}")

    def enter():
        with page.expect_navigation():
            page.keyboard.press("Enter")

    page.goto(f"{roaster.url}/en/")
    tab_to(".card a")
    enter()
    tab_to("[type=radio]")
    page.keyboard.press("ArrowDown")
    tab_to("[data-add]")
    page.keyboard.press("Enter")
    tab_to("a[href='/en/checkout']")
    enter()
    typing = {
        "name": "Test Buyer",
        "phone": "+966 50 123 4567",
        "city": "Jed",
        "district": "Rawdah",
    }
    for field, text in (typing | {"line1": "1 Test Street", "short_address": "jeda1234"}).items():
        tab_to(f"#{field}")
        page.keyboard.type(text)
    enter()

    shown = page.locator("main").inner_text()
    assert "Thank you, Test Buyer" in shown
    assert "Jeddah" in shown
    assert "105.00" in shown


def test_the_total_follows_city_pickup_country_and_coupon(live, new_page):
    live.import_csv(SHOPIFY)
    live.sql(
        "INSERT INTO pricing_coupon (code, kind, value, minimum, uses, is_active) "
        "VALUES ('TEN', 'percent', 1000, 0, 0, true)"
    )
    for name, kind, country, cities, fee in (
        ("Same day", "flat", "SA", '["الرياض"]', 1000),
        ("From the roastery", "pickup", "SA", "[]", 0),
        ("Abroad", "flat", "KW", "[]", 7000),
    ):
        live.sql(
            "INSERT INTO pricing_shippingrate (name, kind, country_code, cities, fee, "
            "name_en, note, note_en, included_grams, per_kg, is_active, position) VALUES "
            f"('{name}', '{kind}', '{country}', '{cities}', {fee}, '', '', '', 0, 0, true, 1)"
        )
    roaster = live.serve("--workers", 1)  # only now, since it caches the rates as it starts
    page = new_page()
    page.goto(f"{roaster.url}/en/products/بن-هرري")
    page.get_by_role("button", name="Add to cart").click()
    page.get_by_role("link", name="Go to checkout").click()

    def total_becomes(amount):
        page.locator("#place", has_text=amount).wait_for()

    page.fill("#name", "Test Buyer")
    page.fill("#phone", "0501234567")
    page.get_by_role("button", name="Edit the cart").click()
    page.get_by_role("link", name="Go to checkout").click()
    page.wait_for_load_state()
    page.select_option("#country_code", "KW")
    page.get_by_label("Governorate").wait_for()
    total_becomes("115.00")
    page.select_option("#country_code", "SA")
    total_becomes("70.00")
    page.select_option("#city", label="Riyadh")
    total_becomes("55.00")
    page.get_by_label("From the roastery").check()
    total_becomes("45.00")
    assert page.locator("#line1").is_hidden()
    page.get_by_text("Have a coupon?").click()
    page.fill("#coupon", "ten")
    page.keyboard.press("Enter")
    total_becomes("40.50")
    assert fits_the_screen(page)
    page.click("#place")

    page.get_by_role("heading", name="Thank you, Test Buyer").wait_for()
    assert "40.50" in page.locator(".total").inner_text()


def test_a_resent_add_counts_once_and_one_after_going_back_counts(roaster, new_page):
    page = new_page()
    page.goto(f"{roaster.url}/products/بن-هرري")
    for _ in range(2):
        with page.expect_request("**/cart/add") as sent:
            page.get_by_role("button", name="أضف إلى السلة").click()
        page.get_by_role("dialog").wait_for()
        page.request.post(sent.value.url, form=sent.value.post_data_json)
        page.goto(f"{roaster.url}/cart")
        page.go_back()

    page.goto(f"{roaster.url}/cart")

    assert page.locator("output").inner_text() == "2"


def test_without_a_script_an_add_whose_answer_was_lost_counts_once(roaster, new_page):
    page = new_page(java_script_enabled=False)

    def add():
        page.goto(f"{roaster.url}/products/بن-هرري")
        page.get_by_role("button", name="أضف إلى السلة").click()

    def lose_the_answer(route):
        cookies = "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())
        form = route.request.post_data_json
        roaster.http.post("/cart/add", data=form, headers={"Cookie": cookies})
        route.fulfill(status=502, content_type="text/html", body="<h1>Lost</h1>")

    add()
    page.wait_for_url("**/cart")
    page.route("**/cart/add", lose_the_answer, times=1)
    add()
    page.get_by_role("heading", name="Lost").wait_for()
    assert ", 2, " in str(roaster.sql("SELECT lines FROM cart_cart"))  # it had arrived
    add()

    assert page.locator("output").inner_text() == "2"


def test_a_corrected_field_stops_complaining_and_the_others_go_on(roaster, new_page):
    page = new_page()
    page.goto(f"{roaster.url}/en/products/بن-هرري")
    page.get_by_role("button", name="Add to cart").click()
    page.get_by_role("link", name="Go to checkout").click()
    with page.expect_navigation():
        page.click("#place")

    page.fill("#name", "Test Buyer")
    page.select_option("#city", label="Riyadh")

    marked = page.locator("[aria-invalid]").evaluate_all("all => all.map(each => each.id)")
    assert marked == ["phone", "district", "line1", "short_address"]
    assert page.locator(".field .error").count() == 4


def test_the_carts_count_takes_no_room_from_the_shops_name(roaster, new_page):
    page = new_page()
    page.goto(f"{roaster.url}/en/products/بن-هرري")
    room = page.locator(".bar .brand").bounding_box()["width"]

    page.get_by_role("button", name="Add to cart").click()
    page.locator("[data-cart-count]", has_text="1").wait_for()

    assert page.locator(".bar .brand").bounding_box()["width"] == pytest.approx(room, abs=8)


def test_the_price_follows_the_variant_and_its_addons(roaster, new_page):
    headers = roaster.staff_headers()
    (product,) = roaster.http.get("/api/v1/products").json()["items"]
    boxes = [{"name": "خشب", "price": "1000.50"}]
    addons = [
        {"kind": "single", "name": "الصندوق", "choices": boxes},
        {"kind": "text", "name": "الإهداء", "price": "30"},
        {"kind": "checkbox", "name": "شريط", "price": "5"},
    ]
    url = f"/api/v1/staff/products/{product['id']}"
    assert roaster.http.patch(url, json={"addons": addons}, headers=headers).is_success
    page = new_page()
    page.goto(roaster.url + product["url"])
    prices = []

    for choose in (
        lambda: page.get_by_label("شريط").check(),
        lambda: page.get_by_label("الإهداء").fill("لأمي"),
        lambda: page.get_by_label("500 غرام").check(),
        lambda: page.get_by_label("الصندوق").select_option("خشب"),
        lambda: page.get_by_label("شريط").uncheck(),
    ):
        choose()
        prices.append(page.locator("[data-price]").inner_text())
    assert fits_the_screen(page)
    page.get_by_role("button", name="أضف إلى السلة").click()

    assert [each.split()[0] for each in prices] == [
        "50.00",
        "80.00",
        "115.00",
        "1,115.50",
        "1,110.50",
    ]
    assert page.locator(".change b").inner_text() == prices[-1]
