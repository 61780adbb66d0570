"""The stored sums. All of it is derived from the orders, and only `summing.py` writes it."""

from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import models

from dallah.shop.orders.models import ArchivedMonth

# Raise this with any change to what `facts.py` yields, so that every shop builds its sums again.
RULES = 2
FIRST_ID, LAST_ID = UUID(int=0), UUID(int=2**128 - 1)
AMOUNTS = [f"amount{n}" for n in range(16)]


def basis_for(zone: ZoneInfo) -> str:
    """Name all that the sums depend on, apart from the orders themselves."""
    archived = ArchivedMonth.objects.order_by("month").values_list("month", flat=True)
    return " ".join([str(RULES), zone.key, *archived])


class Coverage(models.Model):
    """Which orders the sums cover. There is at most one row."""

    basis = models.TextField()  # sums that have another than `basis_for` gives are not used
    # Orders from this id on are summed. A build moves it down, from `LAST_ID` to `FIRST_ID`.
    since = models.UUIDField()
    recent_since = models.UUIDField()  # the same for the best sellers, which cover only 30 days


class SummedOrder(models.Model):
    """What an order has added to the sums, which is taken off again when the order changes.

    It has no foreign key, so that it stays beside the sums when the order tables are split.
    """

    order_id = models.UUIDField(primary_key=True)
    facts = models.TextField()  # a JSON list, each a `facts.Fact`
    # These are a `facts.Purchase`.
    buyer = models.CharField(max_length=20)
    number = models.BigIntegerField()
    placed_at = models.BigIntegerField()
    spent = models.BigIntegerField()
    phone = models.CharField(max_length=20)
    email = models.TextField()

    class Meta:
        indexes = [models.Index(name="summed_order_by_buyer", fields=["buyer"])]


class SumRow(models.Model):
    """The sum of the facts of one kind and key, over a day or a month."""

    kind = models.CharField(max_length=20)
    step = models.CharField(max_length=10)  # day, month, or `tally.RECENT`
    start = models.CharField(max_length=10)  # like 2025-01-31 or 2025-01
    key = models.TextField()  # a JSON list

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_sum", fields=["kind", "step", "start", "key"])
        ]
        indexes = [
            models.Index(
                name="sum_best_sellers",
                fields=["step", "-amount0", "-amount1", "key"],
                condition=models.Q(step="recent"),
            )
        ]


for _name in AMOUNTS:  # each kind uses as many as its facts have
    SumRow.add_to_class(_name, models.BigIntegerField(default=0))


class BuyerSums(models.Model):
    """A `facts.Buyer`, stored with an index for each of the customer list's filters."""

    orders = models.BigIntegerField()
    spent = models.BigIntegerField()
    last_number = models.BigIntegerField()
    last_at = models.BigIntegerField()
    phone = models.CharField(max_length=20)
    email = models.TextField()

    class Meta:
        abstract = True
        indexes = [
            models.Index(name="%(class)s_by_number", fields=["last_number", "last_at"]),
            models.Index(name="%(class)s_by_time", fields=["last_at"]),
            models.Index(name="%(class)s_by_orders", fields=["orders", "last_number"]),
            models.Index(name="%(class)s_by_spent", fields=["spent", "last_number"]),
        ]


class AccountSums(BuyerSums):
    key = models.BigIntegerField(primary_key=True)  # the account's id

    class Meta(BuyerSums.Meta):
        indexes = [*BuyerSums.Meta.indexes, models.Index(name="account_phone", fields=["phone"])]


class GuestSums(BuyerSums):
    key = models.CharField(max_length=20, primary_key=True)  # the phone

    class Meta(BuyerSums.Meta):
        indexes = [*BuyerSums.Meta.indexes, models.Index(name="guest_email", fields=["email"])]


def buyer_table(key: int | str) -> type[AccountSums | GuestSums]:
    return AccountSums if isinstance(key, int) else GuestSums
