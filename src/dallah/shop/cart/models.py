from django.db import models
from django.utils import timezone


class Cart(models.Model):
    token = models.CharField(primary_key=True, max_length=32)
    # `[variant id, quantity, unit price when it was added]` for each line.
    lines = models.JSONField(default=list)
    # The last few adds, so that one whose answer was lost can be sent again.
    attempts = models.TextField(db_default="")
    updated_at = models.DateTimeField(default=timezone.now, db_index=True)

    @property
    def count(self) -> int:
        return sum(quantity for _, quantity, _ in self.lines)
