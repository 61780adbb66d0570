"""The back office at 360 px: errors far down a form, Back from a question, and large amounts."""

import pytest

from dallah.shop.fulfilment.progress import deliver_order, ship_order
from dallah.shop.orders.models import Order
from dallah.shop.setup import set_up_shop
from tests.support import build
from tests.support.browsing import expect, press
from tests.support.invoicing import paid_order

pytestmark = pytest.mark.browser

BROKEN_AMOUNTS = r"""() => {
  const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  let seen = 0;
  while (texts.nextNode()) {
    for (const match of texts.currentNode.data.matchAll(/[\d,.]+\u00a0ر\.س|SAR\u00a0-?[\d,.]+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, match.index);
      range.setEnd(texts.currentNode, match.index + match[0].length);
      const tops = [...range.getClientRects()].map((box) => box.top);
      if (Math.max(...tops) - Math.min(...tops) > 5) broken.push(match[0]);
      seen += 1;
    }
  }
  return { seen: seen > 0, broken, width: document.documentElement.scrollWidth };
}"""


@pytest.fixture
def phone(new_shopper):
    """Makes the owner's pages, in English."""
    set_up_shop(name="محمصة", country_code="SA", currency="SAR")

    def signed_in(**options):
        page = new_shopper(viewport={"width": 360, "height": 740}, **options)
        page.goto("/admin/language/?to=en")
        page.fill("[name=email]", build.staff("owner").email)
        page.fill("[name=password]", build.PASSWORD)
        press(page, "Sign in")
        return page

    return signed_in


def test_a_long_form_opens_at_its_first_error_without_javascript(phone):
    variants = ((f"S{n}", 900, 5, f"Size {n}") for n in range(30))
    product, page = (
        build.product_with_variants("خاتم", ["المقاس"], *variants),
        phone(java_script_enabled=False),
    )
    page.goto(f"/admin/products/{product.pk}/")
    first, second = (page.locator(f"[name=variant-{n}-price]") for n in (15, 28))
    for field in (second, first):
        field.fill("abc")

    press(page, "Save")

    expect(first).to_be_focused()
    expect(first).to_be_in_viewport()
    page.get_by_role("link", name="Price (Size 28)").click()
    expect(second).to_be_in_viewport()


def test_back_from_a_confirmation_shows_a_page_and_repeats_nothing(phone):
    build.product(sku="BN", price=10000)
    order, page = paid_order(("BN", 2)), phone()
    page.goto(f"/admin/orders/order/{order.pk}/refund/")
    page.fill("[name=units_0]", "1")
    page.fill("[name=reason]", "Broken")
    press(page, "Work out the sum")
    press(page, "Confirm the refund")

    page.go_back()

    expect(page.get_by_text("Refundable: 1")).to_be_visible()
    assert Order.objects.get().refunded == 10000

    page.goto("/admin/orders/")
    page.check("[name=order]")
    page.select_option("[name=action]", "ship")
    press(page, "Do it")
    press(page, "Ship")
    page.go_back()
    expect(page.get_by_role("heading", name="Orders", exact=True)).to_be_visible()


def test_no_amount_breaks_across_lines(phone):
    build.product("دلة نحاس كبيرة مطعّمة بالفضة من صنع الأحساء", sku="BN", price=123456700)
    order, page = ship_order(build.order(("BN", 1)).pk, actor=""), phone()
    deliver_order(build.order(("BN", 1)).pk, actor="")
    sheet = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"order,collected\n1001,1000000"}
    whole = {"seen": True, "broken": [], "width": 360}

    for language in ("ar", "en"):
        page.goto(f"/admin/language/?to={language}")
        for path in (
            "",
            "reports/",
            "profit/",
            "customers/",
            "orders/?tab=cash",
            f"orders/order/{order.pk}/change/",
            "courier/",
        ):
            page.goto(f"/admin/{path}")
            assert page.evaluate(BROKEN_AMOUNTS) == whole, path
        page.set_input_files("[name=sheet]", sheet)
        with page.expect_navigation():
            page.locator("[enctype] .primary").click()
        assert page.evaluate(BROKEN_AMOUNTS) == whole
