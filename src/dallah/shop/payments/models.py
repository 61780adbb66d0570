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
    actor = models.CharField(max_length=254, blank=True)
    created_at = models.DateTimeField()
