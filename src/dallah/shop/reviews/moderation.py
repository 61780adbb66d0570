"""The shop's side of reviews. It keeps each product's `Rating` equal to its published reviews."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import Count, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.database.locks import lock
from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.catalog.models import Rating
from dallah.shop.catalog.surrogate_keys import product_key
from dallah.shop.refusal import Conflict
from dallah.shop.reviews.models import Review
from dallah.shop.reviews.writing import tidy_paragraphs
from dallah.shop.store.editing import STORE_LOCK, editing_store
from dallah.shop.store.models import current_store

_RATINGS_LOCK = "ratings"


def published_reviews(product_id: int) -> QuerySet[Review]:
    return Review.objects.filter(product=product_id, status=Review.Status.APPROVED).order_by("-pk")


def switch_reviews(*, enabled: bool, asks: bool) -> None:
    """Switching off hides every review, and deletes none."""
    with editing_store() as store:
        was_enabled = store.reviews_enabled
        was_asking = was_enabled and store.asks_for_reviews
        store.reviews_enabled, store.asks_for_reviews = enabled, asks
        if was_asking != (enabled and asks):
            store.asks_for_reviews_since = None if was_asking else timezone.now()
        if enabled != was_enabled:
            lock(_RATINGS_LOCK)
            Rating.objects.all().delete()
            if enabled:
                _count(Review.objects.all())
            purge(EVERYTHING)  # cards show the ratings


def moderate(review_id: int, status: str, reply: str, *, seen_revision: int | None = None) -> None:
    """With `seen_revision`, refuse to act on words that the moderator has not read."""
    reply = tidy_paragraphs(reply, "reply")
    with transaction.atomic():
        lock(STORE_LOCK)
        review = Review.objects.select_for_update().get(pk=review_id)
        if seen_revision not in (None, review.revision):
            raise Conflict(_("The buyer has just changed this review. Read it, and save again."))
        changes = log.changes_between({"review.status": review.status}, {"review.status": status})
        if reply != review.reply:  # it may name the buyer, and the log outlives an erasure
            changes.append(log.Change("review.reply"))
        review.status, review.reply = Review.Status(status), reply
        review.save(update_fields=["status", "reply"])
        log.record(Action.SAVED, review, changes)
        _recount([review.product_id])


def forget_reviews(order_ids: Collection[UUID]) -> None:
    reviews = Review.objects.filter(order_id__in=order_ids)
    if product_ids := set(reviews.values_list("product", flat=True)):
        reviews.delete()
        _recount(product_ids)


def _recount(product_ids: Collection[int]) -> None:
    lock(_RATINGS_LOCK)
    Rating.objects.filter(product__in=product_ids).delete()
    if current_store().reviews_enabled:
        _count(Review.objects.filter(product__in=product_ids))
    purge([product_key(pk) for pk in product_ids])


def _count(reviews: QuerySet[Review]) -> None:
    published = reviews.filter(status=Review.Status.APPROVED)
    sums = published.values_list("product").annotate(Count("pk"), Sum("stars"))
    Rating.objects.bulk_create(
        Rating(product_id=pk, reviews=count, stars=stars) for pk, count, stars in sums
    )
