"""Filters and their counts, held to a plain reading of the products."""

import random
from itertools import product as every

import pytest

from dallah.shop.catalog.browse import Filters
from dallah.shop.catalog.facets import choose_values, count_facets, value_filters
from dallah.shop.catalog.listing_queries import ListingCounts, listing_ids
from dallah.shop.catalog.models import Brand
from dallah.shop.catalog.search_restriction import SearchRestriction
from dallah.shop.refusal import BadInput
from tests.support import build
from tests.support.build import attribute, named

VALUES = {"brand": "abc", "tag": "xy", "size": ["41", "42", "43"], "colour": ["red", "blue"]}


def chosen(brand=(), tag=(), **lists):
    pairs = [f"{name}:{value}" for name, values in lists.items() for value in values]
    return choose_values({"brand": brand, "tag": tag, "filter": pairs})


def find(filters):
    return list(SearchRestriction(filters).products(0).values_list("pk", flat=True)), False


def facets_of(**asked):
    values = chosen(**asked)
    return count_facets(Filters(values=value_filters(values)), values, find)


@pytest.fixture
def catalog(shop):
    """Each published product's variants, as plain facts. A colour is an option or an attribute."""
    pick, shelf, facts = random.Random(7), build.category(), {}
    for number in range(24):
        options = pick.choice([["size"], ["size", "colour"]])
        combinations = list(every(*(VALUES[name] for name in options)))
        variants = [
            (f"{number}-{at}", pick.choice([100, 200, 300]), pick.choice([0, 0, 3, None]), *choices)
            for at, choices in enumerate(pick.sample(combinations, pick.randint(1, 3)))
        ]
        own = {
            "brand": pick.sample("abc", pick.randrange(2)),
            "tag": pick.sample("xy", pick.randrange(3)),
            "colour": []
            if "colour" in options
            else pick.sample(VALUES["colour"], pick.randrange(3)),
            "shelf": pick.random() < 0.6,
        }
        made = build.product_with_variants(
            f"p{number}",
            options,
            *variants,
            brand="".join(own["brand"]),
            tags=[named(tag) for tag in own["tag"]],
            attributes=[attribute("Colour", *own["colour"])],
            categories=[shelf] * own["shelf"],
            status="draft" if number % 9 == 8 else "published",
        )
        if made.is_published:
            facts[made.pk] = [
                own
                | {"price": price, "stock": stock}
                | {o: [c] for o, c in zip(options, choices, strict=True)}
                for _sku, price, stock, *choices in variants
            ]
    return shelf, facts


def passing(facts, asked, filters):
    """Return the matches by their lowest price."""
    found = []
    for pk, variants in facts.items():
        buyable = [each for each in variants if each["stock"] != 0]
        shown = buyable or ([] if filters.in_stock else variants)
        if any(
            (filters.min_price or 0) <= each["price"] <= (filters.max_price or 999)
            and (each["shelf"] or not filters.category_ids)
            and all(set(values) & set(each[name]) for name, values in asked.items())
            for each in shown
        ):
            found.append((min(each["price"] for each in shown), pk))
    return [pk for _price, pk in sorted(found)]


def test_lists_and_counts_under_random_filters(catalog):
    (shelf, facts), pick, counted = catalog, random.Random(1), 0
    for _ in range(80):
        names = pick.sample(sorted(VALUES), pick.randrange(4))
        asked = {name: pick.sample(VALUES[name], pick.randint(1, 2)) for name in names}
        low, high = pick.choice([(None, None), (200, None), (None, 200), (150, 250)])
        values, where = chosen(**asked), pick.choice([(), (shelf.pk,)])
        filters = Filters(where, low, high, pick.random() < 0.5, value_filters(values))
        expected = passing(facts, asked, filters)

        assert sorted(find(filters)[0]) == sorted(expected)
        for _ in range(3):  # start from any set, or walk; and seek in each set, or list it
            size, *sizes = (10 ** pick.randint(2, 7) for _ in range(1 + len(filters.values)))
            counts = ListingCounts(10**7, size, tuple(sizes))
            assert listing_ids(filters, "price-asc", counts, 0, 30) == expected
        for facet in count_facets(filters, values, find):
            name = facet.key.lstrip("#")
            right = {v: len(passing(facts, asked | {name: [v]}, filters)) for v in VALUES[name]}
            offered = {value: n for value, n in right.items() if n or value in asked.get(name, ())}
            assert {each.names.key: each.products for each in facet.values} == offered
            counted += 1
    assert counted > 150


def test_spellings_of_a_value_are_one_filter_with_the_latest_name(shop):
    build.product(attributes=[attribute("المنشا/Origin", "اثيوبيا/Ethiopia")])
    build.product(attributes=[attribute("المنشأ", "إثيوبيا")])
    build.product()

    [facet] = facets_of(المنشأ=["أثيوبيا"])

    assert (facet.name, facet.name_en) == ("المنشأ", "Origin")
    assert [(*each.names[-2:], each.products) for each in facet.values] == [
        ("إثيوبيا", "Ethiopia", 2)
    ]


def test_values_are_in_natural_order_and_useless_facets_are_left_out(shop):
    for size, weight in zip(["XL", "S", "M"], ["1000 g", "90 g", "250 g"], strict=True):
        same, codes = (
            attribute("made", "here"),
            attribute("code", *(f"{size}{n}" for n in range(20))),
        )
        build.product(
            attributes=[attribute("size", size), attribute("weight", weight), same, codes]
        )

    assert [[each.label for each in facet.values] for facet in facets_of()] == [
        ["S", "M", "XL"],
        ["90 g", "250 g", "1000 g"],
    ]


def test_an_unknown_value_matches_nothing(shop):
    build.product(brand="a", tags=[named("x")])

    for asked in ({"brand": ["nobody"]}, {"tag": ["y"]}, {"size": ["1"]}):
        assert find(Filters(values=value_filters(chosen(**asked))))[0] == []
    assert find(Filters(brand_id=Brand.objects.get().pk))[0] != []


@pytest.mark.parametrize(
    "asked", [{"tag": [str(n) for n in range(31)]}, {str(n): "x" for n in range(9)}, {"": "x"}]
)
def test_too_many_values_and_a_nameless_filter_are_refused(asked):
    with pytest.raises(BadInput):
        chosen(**asked)
