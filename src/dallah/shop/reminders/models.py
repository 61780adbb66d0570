import secrets
from collections.abc import Collection

from django.db import models
from django.utils import timezone

from dallah.shop.catalog.models import Variant
from dallah.shop.paths import local


def new_token() -> str:
    return secrets.token_hex(12)


class Reminder(models.Model):
    """One message that is to be sent, or was. It is sent once, to its email or to its phone."""

    class Kind(models.TextChoices):  # each is also a kind in `messaging.kinds`
        REVIEW = "review"
        STOCK = "back_in_stock"
        CHECKOUT = "checkout"

    class State(models.TextChoices):
        WAITING = "waiting"
        QUEUED = "queued"  # its mail has a job
        SENT = "sent"
        DROPPED = "dropped"

    kind = models.CharField(max_length=20, choices=Kind)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    token = models.CharField(max_length=24, unique=True)  # of its link
    subject = models.CharField(max_length=40, null=True, unique=True)  # an order's id, or a cart's
    variant = models.ForeignKey(Variant, models.CASCADE, null=True, related_name="+")
    email = models.CharField(max_length=254, blank=True, db_index=True)  # in lower case
    phone = models.CharField(max_length=20, blank=True, db_index=True)  # E.164
    by_phone = models.BooleanField(default=False)
    language = models.CharField(max_length=2)
    wording = models.CharField(max_length=500, blank=True)  # the sentence that was agreed to
    created_at = models.DateTimeField(default=timezone.now)  # when it was agreed to, or delivered
    due_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        indexes = [
            models.Index(name="reminder_due", fields=["state", "kind", "due_at"]),
            models.Index(name="reminder_report", fields=["state", "kind", "sent_at", "variant"]),
        ]

    def __str__(self) -> str:
        return self.kind

    @property
    def address(self) -> str:
        return self.phone if self.by_phone else self.email

    @property
    def addresses(self) -> list[str]:
        return [each for each in (self.email, self.phone) if each]

    @property
    def path(self) -> str:
        return local(f"/reminders/{self.token}", self.language)


def reminders_to(
    addresses: Collection[str], subjects: Collection[str] = ()
) -> models.QuerySet[Reminder]:
    """Return the reminders that have one of these emails or phones, or one of `subjects`."""
    given = [each for each in addresses if each]
    addressed = models.Q(email__in=given) | models.Q(phone__in=given)
    return Reminder.objects.filter(addressed | models.Q(subject__in=subjects))
