import pytest

from dallah.shop.catalog.browse import Filters
from dallah.shop.catalog.search_restriction import SearchRestriction
from dallah.shop.search import ranking
from dallah.shop.search.find import find, search
from tests.support import build
from tests.support.searching import found, names_of, stock

pytestmark = pytest.mark.usefixtures("each_engine")


@pytest.fixture(params=["all matches fit", "they overflow"])
def crowd(request, shop, monkeypatch):
    """Adds newer, shorter, weaker matches, with or without room for them all."""
    if request.param == "they overflow":
        monkeypatch.setattr(ranking, "WINDOW", 10)
    return lambda name: stock(*[name] * 12)


def test_a_weaker_tier_never_outranks_a_stronger(crowd):
    best_first = ["طقم فاخر مع ساعة", "طقم مع ساعه", "طقم الساعة", "خاتم وساعة", "ساعات"]
    stock(*best_first)
    build.product("منبه", description="<p>ساعة</p>")
    build.product("رف", description="<p>للساعات</p>")
    crowd("ساعهجي")

    ranked = names_of(search("ساعة", typing=True).ids)  # or a whole word would begin no other

    assert ranked[:8] == [*best_first, "منبه", "رف", "ساعهجي"]


def test_a_product_is_as_good_as_its_worst_word(crowd):
    stock("طقم قميص من القطن لون أزرق", "قمصان زرقاء")
    build.product("قميص", description="<p>أزرق</p>")
    crowd("قميص أزرقاني")

    assert found("قميص أزرق")[:3] == ["طقم قميص من القطن لون أزرق", "قمصان زرقاء", "قميص"]


def test_the_thing_itself_comes_before_what_is_for_it(crowd):
    stock("حليب", "حليب طازج كامل الدسم")
    crowd("خفاقة حليب")

    assert found("حليب")[:3] == ["حليب", "حليب طازج كامل الدسم", "خفاقة حليب"]


def test_an_accessory_follows_the_thing_in_any_wording(shop):
    stock("هاتف سامسونج جالكسي", "حافظة جوال")

    assert found("جوال") == ["هاتف سامسونج جالكسي", "حافظة جوال"]


def test_a_brand_ranks_as_a_word_of_the_name(shop):
    build.product("مطحنة انكور", brand="باراتزا")
    build.product("فرشاة", description="<p>لتنظيف مطاحن باراتزا</p>")

    assert found("باراتزا") == found("baratza") == ["مطحنة انكور", "فرشاة"]


def test_a_number_keeps_to_its_unit(shop):
    stock("عصير برتقال طازج 2 لتر", "عصير 1 لتر × 2")

    assert found("عصير 2 لتر") == ["عصير برتقال طازج 2 لتر", "عصير 1 لتر × 2"]


def test_of_two_corrections_the_commoner_word_wins(shop):
    stock("مفارش سرير", "مفارش طاولة", "مفارم")

    assert found("مفارغ") == ["مفارش طاولة", "مفارش سرير", "مفارم"]


def test_filters_and_order_see_every_match(crowd):
    shelf = build.category()
    build.product("طقم كبير فيه كوب", price=100, categories=[shelf])
    crowd("كوب")

    cheapest = search("كوب", among=SearchRestriction(Filters(), "price-asc"), limit=1)
    filtered = search("كوب", among=SearchRestriction(Filters(category_ids=(shelf.pk,))))

    assert names_of(cheapest.ids) == names_of(filtered.ids) == ["طقم كبير فيه كوب"]


def test_a_filter_that_leaves_nothing_brings_no_guesses(shop):
    build.product("حقيبة", price=9000)
    build.product("حقيقة", price=100)

    result = search("حقيبة", among=SearchRestriction(Filters(max_price=500)))

    assert (result.ids, result.missed) == ([], False)


def test_a_shorter_list_is_the_start_of_a_longer(crowd):
    stock("أكواب", "الكوب", "كوب شاي", "طقم كوب")
    crowd("كوبان")

    assert [search("كوب", limit=n).ids for n in (1, 3, 6)] == [find("كوب")[:n] for n in (1, 3, 6)]


def test_a_code_matches_whole_and_first(shop):
    coded = build.product("إبريق", sku="KT-100")
    build.edit_product(coded, variant={"barcode": "6281000000017"})
    build.product("غطاء KT 100", sku="KT-1000")

    assert found("kt-١٠٠") == ["إبريق", "غطاء KT 100"]
    assert found(" 6281000000017 ") == ["إبريق"]
    assert found("KT-10") == found("628100000001") == []
