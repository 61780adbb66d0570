import pytest

from dallah.shop.cart.changes import add_to_cart
from dallah.shop.cart.queries import cart_with_pictures, variant_for_sale
from dallah.shop.catalog.models import ProductPicture, Variant
from dallah.shop.pictures.models import Picture
from dallah.shop.store.models import current_store
from tests.support import build

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def cup():
    variants = [("A", 100, 5, "صغير", '"1"'), ("B", 100, 5, "صغير", "2"), ("C", 100, 5, "2", "2")]
    return build.product_with_variants("كوب", ["الحجم", "العدد"], *variants)


def test_a_variant_is_found_only_by_all_its_values_in_their_order(cup):
    def sku(*choices):
        variant = variant_for_sale(cup.pk, choices)
        return variant and variant.sku

    assert [sku("صغير", '"1"'), sku("صغير", "2"), sku("2", "2")] == ["A", "B", "C"]
    wrong = [(), ("صغير",), ("2", "صغير"), ("صغير", "2", ""), ("صغير", "2\0"), ("صغير", "2.0")]
    assert [sku(*choices) for choices in wrong] == [None] * len(wrong)
    build.edit_product(cup, status="draft")
    assert sku("صغير", "2") is None


def test_a_line_has_its_own_picture_if_that_is_ready_and_else_the_first_that_is(cup):
    later, waiting, first = (
        Picture.objects.create(digest=name, sizes=sizes)
        for name, sizes in (("l", [[9, 9, "l.webp"]]), ("w", []), ("f", [[9, 9, "f.webp"]]))
    )
    for position, picture in ((2, later), (0, waiting), (1, first)):
        ProductPicture.objects.create(product=cup, picture=picture, position=position)
    Variant.objects.filter(sku="A").update(picture=later)
    Variant.objects.filter(sku="B").update(picture=waiting)
    build.product(sku="PLAIN")
    token = ""
    for variant in Variant.objects.order_by("sku"):
        token = add_to_cart(token, variant, 1, current_store()).token

    _cart, items, pictures = cart_with_pictures(token)

    assert [pictures[item.variant.pk] for item in items] == [later, first, first, None]
