"""The checkout keeps what was typed, and only that, and changes nothing silently."""

import pytest

from dallah.shop.catalog.models import StockItem
from dallah.shop.checkout.business import fields_of_business
from dallah.shop.checkout.choices import Choices
from dallah.shop.customers.addresses import save_address
from dallah.shop.customers.models import AccountLink, Address, Customer
from dallah.shop.orders.models import Order
from dallah.shop.pages.models import ContentPage
from dallah.shop.payments.models import Option
from dallah.shop.pricing.models import Coupon, ShippingRate
from tests.support import accounts, build
from tests.support.browsing import TYPED, expect, fill, press, to_checkout, values

pytestmark = pytest.mark.browser

with_and_without_a_script = pytest.mark.parametrize("script", [True, False])


@pytest.fixture
def coffee(shop):
    return build.product("Harari", sku="H", price=10000)


@pytest.fixture
def customer(visitor):
    accounts.register(visitor)
    made = Customer.objects.get()
    save_address(made, build.buyer(line1="Old Road", district="Olaya", short_address="RRRD2929"))
    save_address(made, build.buyer(line1="New Road", city="جدة"))
    return made


def sign_in(page):
    page.fill("#email", "buyer@example.com")
    page.fill("#password", build.PASSWORD)
    press(page, "Sign in")


def by_way_of_the_cart(page):
    press(page, "Edit the cart")
    press(page, "Go to checkout")


def place(page):
    with page.expect_navigation():
        page.click("#place")


@with_and_without_a_script
def test_a_typed_address_outlasts_the_cart_and_saved_ones_never_mix(
    new_shopper, coffee, customer, script
):
    page = to_checkout(new_shopper(java_script_enabled=script), coffee)
    press(page, "Sign in")
    sign_in(page)
    assert page.input_value("#line1") == "New Road"

    fill(page)
    by_way_of_the_cart(page)
    assert values(page) == TYPED

    press(page, "Old Road")
    press(page, "New Road")
    by_way_of_the_cart(page)
    address = {"city": "جدة", "district": "", "line1": "New Road", "short_address": ""}
    assert values(page, address) == address


@with_and_without_a_script
def test_a_refused_form_and_its_way_to_pay_outlast_the_cart(new_shopper, coffee, script):
    Option.objects.create(name="Transfer", enabled=True)
    page = to_checkout(new_shopper(java_script_enabled=script), coffee)
    other = page.locator("[name=payment]:not(:checked)").get_attribute("id")
    fill(page, phone="05")
    page.check(f"[id='{other}']")

    place(page)
    page.goto("/en/cart")
    press(page, "Go to checkout")

    assert values(page) == TYPED | {"phone": "05"}
    assert page.locator("[name=payment]:checked").get_attribute("id") == other


def test_what_is_typed_outlasts_a_link_that_is_followed_at_once(new_shopper, coffee):
    page = to_checkout(new_shopper(), coffee)
    page.fill("#line1", "1 Test St")

    with page.expect_navigation():
        page.click("a.brand")
    page.goto("/checkout")

    assert page.input_value("#line1") == "1 Test St"


def test_a_guest_is_remembered_only_by_choice_and_can_be_forgotten(new_shopper, coffee):
    page, empty = new_shopper(), dict.fromkeys(TYPED, "")
    for remember in (False, True):
        assert values(to_checkout(page, coffee)) == empty
        fill(page)
        page.get_by_label("Remember my details").set_checked(remember)
        place(page)

    assert values(to_checkout(page, coffee)) == TYPED | {"phone": "+966501234567"}
    press(page, "Forget my details")
    assert values(page) == empty


def test_a_saved_address_has_the_checkouts_fields(new_shopper, customer):
    ShippingRate.objects.create(name="Abroad", country_code="KW")
    page = new_shopper()
    page.goto("/en/account/sign-in")
    sign_in(page)
    page.goto("/en/account/addresses/new")
    page.fill("#phone", "50012345")

    page.select_option("#country_code", "KW")
    page.get_by_label("Governorate").select_option("حولي")
    page.fill("#line1", "Gulf Road")
    press(page, "Save")
    assert page.locator("[aria-invalid]").get_attribute("id") == "district"
    page.fill("#district", "Salmiya")
    press(page, "Save")

    saved = Address.objects.first()
    assert (saved.phone, saved.city, saved.district) == ("+96550012345", "حولي", "Salmiya")


def test_a_password_reset_leads_back_to_the_checkout_as_it_was(new_shopper, coffee, customer):
    page = to_checkout(new_shopper(), coffee)
    fill(page)
    press(page, "Sign in")
    press(page, "Forgot your password?")
    page.fill("#email", customer.email)
    press(page, "Send me the link")

    page.goto(AccountLink.objects.get().path)
    page.fill("#password", "another long password")
    press(page, "Save and sign in")

    assert page.url.endswith("/en/checkout")
    assert values(page) == TYPED


def test_a_withdrawn_product_is_named_before_the_order_is_placed(new_shopper, coffee):
    dates = build.product("Sukkari dates")
    page = to_checkout(new_shopper(), coffee, dates)
    fill(page)
    page.wait_for_load_state("networkidle")
    build.edit_product(dates, status="draft")

    place(page)

    expect(page.get_by_text("“Sukkari dates” is no longer on sale")).to_be_in_viewport()
    assert (page.inner_text("[data-cart-count]"), Order.objects.count()) == ("1", 0)


@with_and_without_a_script
def test_pickup_is_never_chosen_for_a_city_that_is_not_served(new_shopper, coffee, script):
    ShippingRate.objects.update(cities=["الرياض"])
    ShippingRate.objects.create(name="From the shop", kind="pickup", country_code="SA")
    page = to_checkout(new_shopper(java_script_enabled=script), coffee)
    fill(page)

    place(page)

    assert (page.locator("[name=shipping]:checked").count(), Order.objects.count()) == (0, 0)
    expect(page.get_by_text("Choose pickup, or another address")).to_be_visible()
    page.get_by_label("From the shop").check()
    place(page)
    assert Order.objects.get().shipping_label == "From the shop"


def test_a_refused_coupon_is_said_at_the_top_and_leaves_the_total(new_shopper, coffee):
    Coupon.objects.create(code="TEN", kind="percent", value=1000, max_per_customer=1)
    build.order(("H", 1), choices=Choices(coupon="TEN"))
    page = to_checkout(new_shopper(), coffee)
    fill(page)
    page.get_by_text("Have a coupon?").click()
    page.fill("#coupon", "TEN")
    page.keyboard.press("Enter")
    expect(page.locator("#place")).to_contain_text("115.00")

    place(page)

    expect(page.get_by_text("“TEN” was not applied. You have already")).to_be_in_viewport()
    expect(page.locator("#place")).to_contain_text("125.00")
    place(page)
    assert Order.objects.latest("number").total == 12500


def test_the_order_button_works_after_a_restock(new_shopper, coffee):
    page = to_checkout(new_shopper(), coffee)
    StockItem.objects.update(quantity=0)
    page.reload()
    expect(page.get_by_text("Change my order to what is available")).to_be_visible()
    fill(page)

    StockItem.objects.update(quantity=5)
    place(page)

    assert Order.objects.count() == 1


def test_the_focus_outlasts_the_citys_own_rate(new_shopper, coffee):
    own = ShippingRate.objects.create(name="Same day", country_code="SA", cities=["جدة"], fee=4000)
    page, held = to_checkout(new_shopper(), coffee), []
    page.route("**/checkout", lambda route: held.append(route), times=1)
    with page.expect_request("**/checkout"):
        page.select_option("#city", "جدة")
    page.focus("[name=shipping]")

    held[0].continue_()

    expect(page.locator(f"#shipping-{own.pk}")).to_be_focused()
    expect(page.get_by_role("status").first).to_contain_text("“Same day”: SAR 40.00")


def test_a_total_that_could_not_be_fetched_is_said_and_comes_with_the_connection(
    new_shopper, coffee
):
    ShippingRate.objects.create(name="Same day", country_code="SA", cities=["جدة"], fee=4000)
    page = to_checkout(new_shopper(), coffee)
    page.context.set_offline(True)
    page.select_option("#city", "جدة")
    expect(page.get_by_role("alert")).to_contain_text("Check your connection")

    page.context.set_offline(False)

    expect(page.locator("#place")).to_contain_text("140.00")
    expect(page.get_by_text("Check your connection")).to_have_count(0)


def test_without_a_script_a_citys_own_fee_is_no_error(new_shopper, coffee):
    ShippingRate.objects.create(name="Same day", country_code="SA", cities=["جدة"], fee=4000)
    page = to_checkout(new_shopper(java_script_enabled=False), coffee)
    fill(page)

    place(page)

    assert page.locator(".alert, .error").count() == 0
    expect(page.locator(".notice")).to_contain_text("“Same day”: SAR 40.00")
    place(page)
    assert Order.objects.get().shipping == 4000


def test_a_phone_in_arabic_digits_keeps_its_groups_in_order(new_shopper, coffee):
    page = to_checkout(new_shopper(), coffee, prefix="")
    page.evaluate("document.fonts.ready")

    def look(text):
        page.fill("#phone", text)
        return page.locator("#phone").screenshot()

    # U+202D forces the order of typing, from the left.
    assert look("٠٥٠ ١٢٣ ٤٥٦٧") == look("\u202d٠٥٠ ١٢٣ ٤٥٦٧") != look("\u202d٤٥٦٧ ١٢٣ ٠٥٠")


@pytest.mark.parametrize("prefix", ["", "/en"])
def test_the_checkout_is_short_on_a_phone_and_links_the_policies(new_shopper, coffee, prefix):
    Option.objects.create(name="Transfer", enabled=True)
    ShippingRate.objects.create(name="From the shop", kind="pickup", country_code="SA")
    for slug in ("terms", "returns", "about"):
        ContentPage.objects.create(slug=slug, title=slug)
    page = new_shopper(viewport={"width": 360, "height": 740})

    to_checkout(page, coffee, build.product(), build.product(), prefix=prefix)

    assert page.evaluate("document.documentElement.scrollHeight") <= 1390
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("footer, [role=search]").count() == 0
    assert page.locator(".policies a").all_inner_texts() == ["terms", "returns"]


@with_and_without_a_script
def test_the_short_address_follows_the_chosen_rate(new_shopper, coffee, script):
    ShippingRate.objects.create(name="Our van", country_code="SA", fee=2500, by_own_drivers=True)
    page = to_checkout(new_shopper(java_script_enabled=script), coffee)
    optional = page.locator("[for=short_address]").get_by_text("(optional)")
    fill(page, short_address="")
    place(page)
    expect(page.get_by_text("Enter your short national address")).to_be_visible()
    expect(optional).to_be_hidden()

    page.get_by_label("Our van").check()

    expect(optional).to_be_visible()
    if script:
        expect(page.locator("#short_address:optional:not([aria-invalid])")).to_be_visible()
    place(page)
    assert Order.objects.get().by_own_drivers


@with_and_without_a_script
def test_a_companys_fields_appear_only_for_those_who_ask(new_shopper, coffee, script):
    page = to_checkout(new_shopper(java_script_enabled=script), coffee)
    company = fields_of_business(build.business())
    fill(page)
    expect(page.get_by_label("Company name")).to_be_hidden()

    page.get_by_label("I need a tax invoice for a company").check()
    for name, text in company.items():
        page.fill(f"#{name}", text)
    by_way_of_the_cart(page)
    assert values(page, company) == company
    place(page)

    expect(page.get_by_text("311111111111113")).to_be_visible()
    assert Order.objects.get().business == build.business()


def test_back_to_a_refused_checkout_shows_what_was_typed_and_no_error(coffee, new_shopper):
    page = to_checkout(new_shopper(), coffee)
    fill(page, phone="05012")
    place(page)
    page.goto("/en/cart")

    page.go_back()

    assert values(page, ["name", "phone"]) == {"name": TYPED["name"], "phone": "05012"}


def test_a_pasted_international_number_fits_its_field_on_a_small_phone(coffee, new_shopper):
    page = to_checkout(new_shopper(), coffee)
    page.set_viewport_size({"width": 360, "height": 740})

    page.fill("#phone", "+966 50 888 4568")

    assert page.locator("#phone").evaluate("field => field.scrollWidth <= field.clientWidth")
