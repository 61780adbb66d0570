from django.db import models
from django.utils import timezone


class Purge(models.Model):
    """Keys that a transaction made stale, for servers that did not hear of it directly."""

    keys = models.TextField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    awaits_cdn = models.BooleanField(db_default=False)
