"""Invented reviews of the demo's delivered orders."""

from itertools import cycle

from dallah.shop.orders.models import Order, Status
from dallah.shop.reviews.models import Review
from dallah.shop.reviews.moderation import moderate, switch_reviews
from dallah.shop.reviews.writing import Opinion, reviewable, write_reviews
from dallah.shop.store.models import current_store

_REVIEWED_ORDERS = 24
_LEFT_WAITING = 2
_OPINIONS = (
    Opinion(5, "جودة ممتازة وتغليف أنيق، وسأطلب مرة أخرى."),
    Opinion(4, "مطابق للوصف، ووصل في موعده."),
    Opinion(5, "اشتريته هدية لوالدي فأعجبه كثيرًا."),
    Opinion(5),
    Opinion(3, "المنتج جيد، لكن التوصيل تأخر يومين."),
    Opinion(5, "Just as described, and carefully packed."),
)
_APOLOGY = "نعتذر عن التأخير، وقد راجعنا الأمر مع شركة الشحن."


def write_past_reviews() -> None:
    switch_reviews(enabled=True, asks=True)
    store = current_store()
    delivered = Order.objects.filter(status=Status.DELIVERED).order_by("pk")
    written = set[tuple[int, Opinion]]()
    for order, opinion in zip(delivered[:_REVIEWED_ORDERS], cycle(_OPINIONS)):
        for product, _review in reviewable(order, store)[:1]:
            if (product.pk, opinion) not in written:
                written.add((product.pk, opinion))
                write_reviews(order.pk, {product.pk: opinion})
    for review in Review.objects.order_by("-pk")[_LEFT_WAITING:]:
        moderate(review.pk, Review.Status.APPROVED, _APOLOGY if review.stars < 4 else "")
