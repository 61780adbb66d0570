import pytest

from dallah.shop.catalog.categories import Tree
from dallah.shop.customers.models import Customer
from dallah.shop.orders.models import BlockedPhone
from dallah.web.backoffice import listing
from dallah.web.backoffice.categories.views import sizes_in
from tests.support import build
from tests.support.html import Page


@pytest.mark.parametrize(
    ("asked", "said", "has_next"),
    [
        ("", "Page 1 Next", True),
        ("2", "Page 2 Next", True),
        ("3", "Page 3 of 5", True),
        ("5", "Page 5 of 5", False),
        ("999999", "Page 5 of 5", False),
        ("9" * 50, "Page 1 Next", True),
        ("-1", "Page 1 Next", True),
        ("²", "Page 1 Next", True),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_long_list_is_counted_only_once_its_end_is_near(
    owner, monkeypatch, asked, said, has_next
):
    monkeypatch.setattr(listing, "COUNTED_AHEAD", 50)
    BlockedPhone.objects.bulk_create(BlockedPhone(phone=f"+96650000{n:04}") for n in range(110))

    page = Page(owner.get("/admin/blocked-phones/", params={"page": asked}))

    assert said in page.text
    assert bool(page.all("a", rel="next")) is has_next


def test_the_pages_of_a_search_show_each_match_once(owner):
    people = (Customer(name=f"سعد {n}", email=f"{n}@example.com") for n in range(160))
    ids = [each.pk for each in Customer.objects.bulk_create(people)]

    pages = [Page(owner.get(f"/admin/customers/?q=سعد&page={n}")) for n in range(1, 8)]

    links = [link["href"] for page in pages for link in page.all("a", **{"class": "row-link"})]
    assert links == [f"/admin/customers/{pk}/" for pk in reversed(ids)]
    assert "Page 7 of 7" in pages[-1].text


def test_a_large_category_and_those_above_it_are_not_counted_to_the_end(owner, monkeypatch):
    monkeypatch.setattr("dallah.web.backoffice.categories.views.MOST_COUNTED", 2)
    top = build.category("top")
    large, small = build.category("large", top), build.category("small", top)
    inner = build.category("inner", small)
    for homes in ([large], [large, inner], [large, small, inner]):
        build.product(categories=homes)

    assert sizes_in(Tree()) == {top.pk: None, large.pk: None, small.pk: 2, inner.pk: 2}
    assert owner.get("/admin/categories/").text.count("Products: over") == 2


def test_a_page_far_down_a_list_has_the_same_rows(owner, monkeypatch):
    BlockedPhone.objects.bulk_create(BlockedPhone(phone=f"+96650000{n:04}") for n in range(110))
    near = Page(owner.get("/admin/blocked-phones/?page=5")).text

    monkeypatch.setattr(listing, "COUNTED_AHEAD", 50)

    assert Page(owner.get("/admin/blocked-phones/?page=5")).text == near
