"""The plain SQL of lists, held to the ORM's answer whichever way it goes."""

import random
from datetime import timedelta
from itertools import product as every

import pytest
from django.db.models import Q
from django.utils import timezone

from dallah.shop.catalog.browse import (
    ORDERINGS,
    Filters,
    load_details,
    load_published,
    published_products,
)
from dallah.shop.catalog.listing_queries import (
    ListingCounts,
    count_published,
    id_ranges_in_use,
    listing_ids,
)
from dallah.shop.catalog.models import Availability, Variant
from dallah.shop.catalog.search_restriction import SearchRestriction
from dallah.shop.catalog.summaries import load_summaries
from dallah.shop.pictures.uploads import add_picture
from tests.support import build


@pytest.fixture
def categories(shop):
    pick, made = random.Random(3), [build.category(f"رف {number}") for number in range(3)]
    for number in range(30):
        build.product(
            f"منتج {number}",
            price=pick.choice([100, 200, 300, 400]),
            stock=pick.choice([0, 3, None]),
            categories=pick.sample(made, pick.randrange(3)),
            featured=pick.random() < 0.3,
            status=pick.choice(["published"] * 4 + ["draft"]),
        )
    return [each.pk for each in made]


def by_the_orm(filters):
    wanted = Q(sort_price__range=(filters.min_price or 0, filters.max_price or 10**9))
    if filters.category_ids:
        wanted &= Q(categories__in=filters.category_ids)
    if filters.in_stock:
        wanted &= Q(variants__stock=None) | Q(variants__stock__quantity__gt=0)
    return published_products().filter(wanted).distinct()


def test_every_page_of_every_list(categories):
    for ids, prices, in_stock in every(
        [[], categories[:1], categories[1:]], [(None, None), (200, None), (200, 300)], [False, True]
    ):
        filters = Filters(tuple(ids), *prices, in_stock)
        for tested in (0, 10**6):  # seek each product in the set, or list the set
            assert set(SearchRestriction(filters).products(tested)) == set(by_the_orm(filters))
        size = count_published(Filters(ids))
        assert size == by_the_orm(Filters(ids)).count()
        for sizes in (ListingCounts(size, size), ListingCounts(10**6, size)):  # a walk, and a sort
            for order, fields in ORDERINGS.items():
                expected = [each.pk for each in by_the_orm(filters).order_by(*fields)]
                pages = [listing_ids(filters, order, sizes, at, at + 7) for at in range(0, 42, 7)]
                assert pages == [expected[at : at + 7] for at in range(0, 42, 7)]


def test_the_ranges_of_ids_that_have_a_published_product(categories):
    for size in (1, 4, 1000):
        assert id_ranges_in_use(size) == sorted({each.pk // size for each in published_products()})


def test_a_summary_says_what_the_products_own_page_does(categories):
    now, day = timezone.now(), timedelta(days=1)
    ready = build.picture()
    build.sale(2000, categories=[build.category("عروض")], ends=now + 3 * day)
    build.product_with_options()
    Variant.objects.filter(sku="CO-500").update(sale_price=4000, sale_ends=now + day)
    Variant.objects.filter(sku="CO-250").update(sale_price=10, sale_starts=now + 2 * day)
    build.product(pictures=[add_picture(build.image_bytes(colour="teal")), ready])
    build.product(pictures=[ready])
    ids = list(range(Variant.objects.latest("product_id").product_id + 1, 0, -1))

    briefs, shown = load_summaries(ids), load_details(load_published(ids))

    assert [(b.slug, b.lead, b.until, b.sold_out, b.sizes, b.page_keys) for b in briefs] == [
        (
            each.product.slug,
            each.lead[1],
            each.until,
            each.availability == Availability.OUT,
            tuple(map(tuple, each.gallery[0].picture.sizes)) if each.gallery else (),
            tuple(each.page_keys),
        )
        for each in shown
    ]
    assert [each.prices_differ for each in briefs[:4]] == [False, False, True, False]
    assert (briefs[2].lead, len(briefs[1].page_keys)) == ((4000, 9000, now + day), 2)
