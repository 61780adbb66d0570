import pytest

from dallah.shop.audit import find_problems
from dallah.shop.catalog.editing import delete_products
from dallah.shop.catalog.models import Variant
from dallah.shop.catalog.stock import OutOfStock
from dallah.shop.checkout.edit_order import edit_order
from dallah.shop.checkout.terms import Choices, PaymentUnavailable
from dallah.shop.fulfilment.progress import ship_order
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.orders.status import WrongStatus
from dallah.shop.pricing.coupons import CouponRefused
from dallah.shop.pricing.models import Coupon, ShippingRate
from dallah.shop.store.editing import editing_store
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


def test_the_cash_cap_stops_only_an_edit_that_raises_the_total(order):
    with editing_store() as store:
        store.cod_max = 10000

    with pytest.raises(PaymentUnavailable, match="up to"):
        edit(order, ("A", 3), ("B", 1))

    assert edit(order, ("A", 2), ("B", 1), line1="شارع 2").total == order.total


def test_an_edit_cannot_lower_the_goods_below_the_coupon_s_minimum(order):
    Coupon.objects.update(minimum=20000)

    with pytest.raises(CouponRefused, match="or more"):
        edit(order, ("A", 1), ("B", 1))

    assert edit(order, ("A", 2)).discount == 2000
    Coupon.objects.update(minimum=90000)
    assert edit(order, ("A", 2), line1="شارع 2").discount == 2000


@pytest.mark.parametrize(("quantity", "moved"), [(1, 1), (2, 0), (3, -1)])
def test_stock_that_was_shared_since_the_order_moves_by_the_difference(shop, quantity, moved):
    coffee = build.product_with_options(stock=10)
    order = build.order(("CO-500", 2))
    build.edit_product(coffee, shared_stock=True)

    edit(order, ("CO-500", quantity))

    assert (build.stock_of("CO-500"), list(find_problems())) == (18 + moved, [])


def test_an_order_is_edited_after_its_variant_was_deleted(order):
    delete_products([Variant.objects.get(sku="B").product_id])

    for _again in range(2):
        edit(order, ("A", 2))

    assert build.stock_of("A") == 3


def test_an_order_is_edited_after_its_variant_stopped_being_counted(order):
    Variant.objects.filter(sku="B").update(stock=None)

    edit(order, ("A", 2), ("B", 9))

    assert [build.stock_of(sku) for sku in "AB"] == [3, None]
