import secrets

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from dallah.shop.catalog.models import Category, Product


class Kind(models.TextChoices):
    """What a file holds. An upload has it as `kind` among its options."""

    PRODUCTS = "products", _("Products")
    CUSTOMERS = "customers", _("Customers")
    ORDERS = "orders", _("Past orders")


PEOPLE_KINDS = (Kind.CUSTOMERS, Kind.ORDERS)
HOLDS_PEOPLE = models.Q(options__has_key="kind", options__kind__in=[*map(str, PEOPLE_KINDS)])


def _new_token() -> str:
    return secrets.token_hex(16)


class Import(models.Model):
    """A file uploaded in the back office, and the state of its import.

    Change it through `uploads`.
    """

    class State(models.TextChoices):
        CHECKING = "checking", _("Being checked")
        ASKING = "asking", _("Needs your choice")
        READY = "ready", _("Waiting for you to confirm")
        RUNNING = "running", _("Being imported")
        DONE = "done", pgettext_lazy("a file's state", "Imported")
        FAILED = "failed", _("Not imported")

    token = models.CharField(max_length=32, default=_new_token)  # names its files
    name = models.CharField(max_length=200)
    actor = models.CharField(max_length=254)
    language = models.CharField(max_length=2)  # of its messages
    state = models.CharField(max_length=10, choices=State, default=State.CHECKING)
    # Each request for work raises it, so that a job which has been overtaken stops.
    turn = models.PositiveIntegerField(default=0)
    version = models.PositiveSmallIntegerField(default=1)  # of the three JSON columns
    options = models.JSONField(default=dict)  # `import_file.Options`
    progress = models.JSONField(default=list)  # `runner.Progress`
    outcome = models.JSONField(default=dict)  # what its page shows
    created_at = models.DateTimeField(default=timezone.now)
    confirmed_at = models.DateTimeField(null=True)
    updated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @property
    def upload_name(self) -> str:
        """In storage. Only `media/` is ever served from there."""
        return f"imports/{self.token}"

    @property
    def refused_name(self) -> str:
        return f"imports/{self.token}-refused"

    @property
    def holds_people(self) -> bool:
        return self.options.get("kind") in PEOPLE_KINDS

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.CHECKING, self.State.RUNNING)


class ImportedCount(models.Model):
    """The last quantity that a file gave a stock item. See `imported_stock`."""

    item_id = models.BigIntegerField(primary_key=True)
    quantity = models.PositiveIntegerField()
    seen = models.BigIntegerField(null=True)  # -1 if the 0 was a status: see `records.SOLD_OUT`


class IssuedExport(models.Model):
    """An export that this shop wrote. The ids in any other export mean nothing here."""

    token = models.CharField(max_length=12, primary_key=True)
    created_at = models.DateTimeField(default=timezone.now)


class MergeBase(models.Model):
    """The edits to one product that have been taken from one export. See `three_way`."""

    key = models.CharField(max_length=40, primary_key=True)  # the token, and the product's id
    parts = models.JSONField()


class Redirect(models.Model):
    """A URL of the merchant's old shop. It leads to a page, never to another redirect."""

    source = models.CharField(max_length=600, unique=True)  # as `redirects.plain_address` has it
    product = models.ForeignKey(Product, null=True, on_delete=models.CASCADE, related_name="+")
    category = models.ForeignKey(Category, null=True, on_delete=models.CASCADE, related_name="+")
    page = models.CharField(max_length=200, blank=True)  # failing those: /, /products or /pages/…
