from django.db import models

from dallah.shop.store.models import Store


class Pixels(models.Model):
    """Tied to the shop's row, so that a page reads both in one query."""

    store = models.OneToOneField(Store, models.CASCADE, primary_key=True, related_name="pixels")
    ids = models.JSONField(default=dict)  # by the keys of `vendors.VENDORS`


def pixel_ids(store: Store) -> dict[str, str]:
    return store.pixels.ids if hasattr(store, "pixels") else {}
