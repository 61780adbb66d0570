from django.db import models

from dallah.shop.orders.models import Order


class Payment(models.Model):
    pk = models.CompositePrimaryKey("order_id", "id")
    id = models.UUIDField()
    order = models.ForeignKey(
        Order, on_delete=models.PROTECT, related_name="payments", db_index=False
    )
    method = models.CharField(max_length=20)
    amount = models.PositiveBigIntegerField()
    reference = models.CharField(max_length=200, blank=True)  # a gateway's id, or staff's note
    actor = models.CharField(max_length=254, blank=True)
    created_at = models.DateTimeField()


class Refund(models.Model):
    """Money going back the way that one payment came."""

    class State(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    pk = models.CompositePrimaryKey("order_id", "id")
    id = models.UUIDField()
    order = models.ForeignKey(
        Order, on_delete=models.PROTECT, related_name="refunds", db_index=False
    )
    payment_id = models.UUIDField()
    amount = models.PositiveBigIntegerField()
    state = models.CharField(max_length=10, choices=State)
    actor = models.CharField(max_length=254, blank=True)
    created_at = models.DateTimeField()
