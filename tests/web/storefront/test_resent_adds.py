"""Without a script, the form of an add is the same each time. Only cookies tell a resend."""

import pytest

from dallah.shop.cart.models import Cart
from tests.support import build, shopping
from tests.support.accounts import register


def add_and_lose_the_answer(visitor, product):
    before = dict(visitor.cookies)
    shopping.add(visitor, product.pk)
    visitor.cookies.clear()
    for name, value in before.items():
        visitor.cookies.set(name, value, domain="shop.test")


@pytest.mark.parametrize("signed_in", [False, True])
@pytest.mark.parametrize("earlier", [0, 1, 2])
def test_a_resend_counts_once_and_a_deliberate_repeat_counts(visitor, signed_in, earlier):
    product = build.product()
    if signed_in:
        register(visitor)
    for _ in range(earlier):
        shopping.add(visitor, product.pk)

    add_and_lose_the_answer(visitor, product)
    add_and_lose_the_answer(visitor, product)
    shopping.add(visitor, product.pk)
    assert visitor.cookies["cart_count"] == str(earlier + 1)

    shopping.add(visitor, product.pk)
    assert visitor.cookies["cart_count"] == str(earlier + 2)


def test_what_was_removed_can_be_added_again(visitor):
    product = build.product()
    shopping.add(visitor, product.pk)
    for _ in range(2):
        visitor.post("/cart", data={"variant": product.variants.get().pk, "quantity": 0})
        shopping.add(visitor, product.pk)

    assert Cart.objects.get().count == 1


def test_another_product_after_a_lost_answer_is_added(visitor):
    first, second = build.product(), build.product()
    shopping.add(visitor, first.pk)

    add_and_lose_the_answer(visitor, first)
    shopping.add(visitor, second.pk)

    assert [quantity for _, quantity, _ in Cart.objects.get().lines] == [2, 1]
