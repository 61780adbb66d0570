import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dallah.shop.catalog.models import Rating
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.reviews.models import Review
from dallah.shop.reviews.moderation import moderate, switch_reviews
from dallah.shop.reviews.writing import public_name
from tests.support import build
from tests.support.html import Page
from tests.support.reviewing import delivered, pending_review
from tests.web.backoffice.browsing import form_at, press

MARKUP = "</script><b>طيب</b>"


@pytest.fixture
def product(shop):
    switch_reviews(enabled=True, asks=True)
    return build.product_with_options()


def order():
    return build.order(("CO-250", 1), ("CO-500", 1), buyer=build.buyer(name="هند القحطاني"))


def write(visitor, order, product, stars="4", text="طيب"):
    data = {"product": product.pk, f"stars_{product.pk}": stars, f"text_{product.pk}": text}
    return visitor.post(f"{order.path}/reviews", data=data)


def structured(response):
    return json.loads(re.search('ld\\+json">(.*?)</script>', response.text)[1])


def test_a_review_shows_on_cached_pages_once_approved(owner, visitor, product):
    assert write(visitor, delivered(order()), product, "٤", MARKUP).status_code == 303
    before = [visitor.get(path).text for path in (product.path, "/products")]
    assert not any('class="rating"' in each for each in before)
    assert visitor.get(product.path).headers["X-Cache"] == "HIT"

    form = form_at(owner, f"/admin/reviews/{Review.objects.get().pk}/", "reply")
    assert form.submit({"status": "approved", "reply": "<i>شكرًا</i>"}).status_code == 302

    page = visitor.get(product.path)
    data = structured(page)
    assert (data["@type"], data["aggregateRating"]["ratingValue"]) == ("ProductGroup", 4)
    assert (data["review"][0]["reviewBody"], data["review"][0]["author"]["name"]) == (MARKUP, "هند")
    assert [each for each in (MARKUP, "<i>", "القحطاني") if each in page.text] == []
    assert "4.0" in Page(visitor.get("/products")).text
    assert "<i>شكرًا</i>" in Page(visitor.get(f"/reviews/{product.slug}")).text
    assert visitor.get(f"/reviews/{product.slug}?page=2").status_code == 404

    switch_reviews(enabled=False, asks=True)
    assert "aggregateRating" not in structured(visitor.get(product.path))
    switch_reviews(enabled=True, asks=True)
    assert "aggregateRating" in structured(visitor.get(product.path))


def test_only_a_delivered_orders_products_can_be_reviewed(visitor, product):
    other, good = build.product(sku="BN"), delivered(order())
    refused = [(order(), product), (cancel_order(order().pk, actor=""), product), (good, other)]

    assert [write(visitor, *each).status_code for each in refused] == [409] * 3
    for stars, text in (("6", "نص"), ("", "نص"), ("5", "ن" * 2001)):
        answer = write(visitor, good, product, stars, text)
        assert (answer.status_code, text in answer.text) == (422, True)
    switch_reviews(enabled=False, asks=False)
    assert write(visitor, good, product).status_code == 409
    assert not Review.objects.exists()


def test_it_is_editable_until_moderated_and_no_unread_edit_is_published(owner, visitor, product):
    bought = delivered(order())
    write(visitor, bought, product)
    path = f"/admin/reviews/{Review.objects.get().pk}/"
    stale = form_at(owner, path, "reply")
    write(visitor, bought, product, "1", "غيّرت رأيي")

    clash = stale.submit({"status": "approved"})

    assert (clash.status_code, "غيّرت رأيي" in clash.text) == (422, True)
    assert not Rating.objects.exists()
    assert form_at(owner, path, "reply").submit({"status": "approved"}).status_code == 302
    assert write(visitor, bought, product, "5").status_code == 409
    assert list(Review.objects.values_list("stars", "text")) == [(1, "غيّرت رأيي")]


def test_the_average_follows_moderation_and_erasure(owner, visitor, product):
    orders = [mark_paid(order().pk, actor="") for _ in range(3)]
    reviews = [pending_review(each, stars) for each, stars in zip(orders, (5, 4, 1), strict=True)]
    for review in reviews:
        moderate(review.pk, "approved", "")
    assert structured(visitor.get(product.path))["aggregateRating"]["ratingValue"] == 3.3
    moderate(reviews[2].pk, "rejected", "")
    assert structured(visitor.get(product.path))["aggregateRating"]["ratingValue"] == 4.5

    press(owner, f"/admin/customers/{orders[0].pk}/erase/")

    assert not Review.objects.exists()
    assert "review" not in structured(visitor.get(product.path))


@pytest.mark.parametrize(
    ("name", "shown"),
    [("Sara Al Harbi", "Sara"), ("عبد الله العتيبي", "عبد الله"), ("هند", "ه."), ("أبو فهد", "أ.")],
)
def test_the_whole_name_is_never_published(name, shown):
    assert public_name(name) == shown


def test_other_settings_of_reviews_leave_the_ratings_uncounted(product):
    moderate(pending_review(order()).pk, "approved", "")

    with CaptureQueriesContext(connection) as queries:
        switch_reviews(enabled=True, asks=False)

    assert [each for each in queries if "reviews_review" in (each["sql"] or "")] == []
    assert Rating.objects.get().reviews == 1
