"""An order's id is a UUIDv7, and every row that belongs to it has that id in its primary key.

So the same key can split these tables by month or across servers. Values that must be unique
across all orders live apart, in `OrderKey`, and nothing here has a foreign key to the catalog.
"""

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from dallah.shop.geography.countries import countries
from dallah.shop.paths import order_path
from dallah.shop.text import localized

FIRST_NUMBER = 1001


class Status(models.TextChoices):
    PENDING = "pending", pgettext_lazy("order", "Awaiting confirmation")
    CONFIRMED = "confirmed", pgettext_lazy("order", "Confirmed")
    SHIPPED = "shipped", pgettext_lazy("order", "Shipped")
    DELIVERED = "delivered", pgettext_lazy("order", "Delivered")
    CANCELLED = "cancelled", pgettext_lazy("order", "Cancelled")


class PaymentMethod(models.TextChoices):
    COD = "cod", _("Cash on delivery")


class OrderKey(models.Model):
    """Gives an order its number, and lets a repeated request find the first one's order."""

    idempotency_key = models.CharField(max_length=64, unique=True)  # a digest of the client's
    request_digest = models.CharField(max_length=64)
    order_id = models.UUIDField(unique=True)

    @property
    def number(self) -> int:
        return FIRST_NUMBER - 1 + self.pk


class Order(models.Model):
    id = models.UUIDField(primary_key=True, editable=False)
    number = models.BigIntegerField(_("Number"), db_index=True)
    secret = models.CharField(max_length=32)  # makes the buyer's link unguessable
    status = models.CharField(_("Status"), max_length=20, choices=Status, default=Status.PENDING)
    language = models.CharField(max_length=2)
    created_at = models.DateTimeField(_("Date"))

    name = models.CharField(_("Name"), max_length=100)
    phone = models.CharField(_("Phone"), max_length=20)  # E.164
    email = models.EmailField(_("Email"), blank=True)
    country_code = models.CharField(max_length=2)
    city = models.CharField(max_length=100)  # the list's Arabic name, or as typed
    district = models.CharField(max_length=100, blank=True)
    line1 = models.CharField(max_length=200)
    short_address = models.CharField(max_length=8, blank=True)
    note = models.CharField(max_length=500, blank=True)

    payment_method = models.CharField(max_length=20, choices=PaymentMethod)
    currency = models.CharField(max_length=3)
    subtotal = models.PositiveBigIntegerField()
    shipping = models.PositiveBigIntegerField()
    tax = models.PositiveBigIntegerField()
    tax_rate = models.PositiveIntegerField()
    tax_included = models.BooleanField()
    total = models.PositiveBigIntegerField(_("Total"))
    paid = models.PositiveBigIntegerField(default=0)

    class Meta:
        verbose_name = _("order")
        verbose_name_plural = _("orders")
        indexes = [
            models.Index(name="order_by_status", fields=["status", "id"]),
            models.Index(name="order_by_phone", fields=["phone", "status"]),
        ]

    def __str__(self) -> str:
        return f"#{self.number}"

    @property
    def path(self) -> str:
        return order_path(self.id, self.secret, self.language)

    @property
    def is_paid(self) -> bool:
        return self.paid >= self.total

    @property
    def city_label(self) -> str:
        place = countries()[self.country_code].find_place(self.city)
        return place.label if place else self.city

    @property
    def address_lines(self) -> list[str]:
        parts = (self.line1, self.district, self.city_label, self.short_address)
        return [part for part in parts if part]


class OrderLine(models.Model):
    pk = models.CompositePrimaryKey("order_id", "position")
    order = models.ForeignKey(Order, on_delete=models.CASCADE, related_name="lines", db_index=False)
    position = models.PositiveSmallIntegerField()
    variant_id = models.BigIntegerField()
    sku = models.CharField(max_length=100)
    name = models.CharField(max_length=255)
    name_en = models.CharField(max_length=255)
    options = models.CharField(max_length=310, blank=True)
    options_en = models.CharField(max_length=310, blank=True)
    quantity = models.PositiveIntegerField()
    unit_price = models.PositiveBigIntegerField()
    total = models.PositiveBigIntegerField()
    took_stock = models.BooleanField()

    class Meta:
        ordering = ["position"]

    @property
    def label(self) -> str:
        return localized(self.name, self.name_en)

    @property
    def options_label(self) -> str:
        return localized(self.options, self.options_en)


class OrderEvent(models.Model):
    """A line of the order's timeline: a status that it reached, or `paid`."""

    PAID = "paid"

    pk = models.CompositePrimaryKey("order_id", "position")
    order = models.ForeignKey(
        Order, on_delete=models.CASCADE, related_name="events", db_index=False
    )
    position = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=20)
    actor = models.CharField(max_length=254, blank=True)
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["position"]
