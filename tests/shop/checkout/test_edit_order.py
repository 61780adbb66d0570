import pytest

from dallah.shop.audit import find_problems
from dallah.shop.catalog.stock import OutOfStock
from dallah.shop.checkout.edit_order import edit_order
from dallah.shop.checkout.terms import Choices
from dallah.shop.fulfilment.progress import ship_order
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.orders.status import WrongStatus
from dallah.shop.pricing.models import Coupon, ShippingRate
from tests.support import build


@pytest.fixture
def order(shop):
    first = build.product(sku="A", price=10000, stock=5)
    build.product(sku="B", price=2000, stock=5)
    build.product(sku="C", price=3000, stock=5)
    Coupon.objects.create(code="TEN", kind="percent", value=1000)
    made = build.order(("A", 2), ("B", 1), choices=Choices(coupon="TEN"))
    build.edit_product(first, variant={"price": 99900}, status="draft")
    yield made
    assert list(find_problems()) == []


def edit(order, *lines, **buyer):
    return edit_order(order.id, lines=lines, buyer=build.buyer(**buyer), shipping=None, actor="a")


def test_old_items_keep_their_price_and_stock_moves_by_the_difference(order):
    ShippingRate.objects.create(name="جدة", country_code="SA", cities=["جدة"], fee=1000)

    edited = edit(order, ("A", 5), ("C", 1), city="جدة")

    assert (edited.subtotal, edited.discount, edited.shipping) == (53000, 5300, 1000)
    assert (edited.total, edited.city, edited.coupon_code) == (48700, "جدة", "TEN")
    assert [build.stock_of(sku) for sku in "ABC"] == [0, 5, 4]
    cancel_order(order.id, actor="a")
    assert [build.stock_of(sku) for sku in "ABC"] == [5, 5, 5]


def test_an_edit_cannot_oversell(order):
    with pytest.raises(OutOfStock, match="to 5"):
        edit(order, ("A", 6))

    assert [(line.sku, line.quantity) for line in order.lines.all()] == [("A", 2), ("B", 1)]


def test_an_invoiced_order_is_not_edited(order):
    ship_order(order.id, actor="a")

    with pytest.raises(WrongStatus):
        edit(order, ("A", 1))
