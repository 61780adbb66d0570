from urllib.parse import urlsplit

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Endpoint(models.Model):
    url = models.CharField(_("Receiving address"), max_length=500)
    events = models.JSONField(default=list)
    enabled = models.BooleanField(_("Send events to this address"), default=True)
    secret = models.TextField()  # encrypted
    # After a rotation the old secret signs too, until the receiver has had time to change.
    old_secret = models.TextField(blank=True)
    rotated_at = models.DateTimeField(null=True)
    # The email of the owner who chose or approved the address; empty if that is not known.
    approved_by = models.CharField(max_length=254, blank=True, db_default="", default="")
    # That person is no longer an owner, so events are kept, and not sent, until one approves it.
    awaits_approval = models.BooleanField(db_default=False, default=False)

    def __str__(self) -> str:
        """Return only the host, since the rest of the address may hold the receiver's key."""
        return urlsplit(self.url).hostname or ""


class Delivery(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        HELD = "held"  # until its endpoint is approved
        DELIVERED = "delivered"
        FAILED = "failed"

    class Cause(models.TextChoices):
        STATUS = "status", _("The receiver answered with an error.")
        GONE = "gone", _("The receiver asked for no more events, so sending was switched off.")
        UNREACHABLE = "unreachable", _("The receiver could not be reached, or answered too late.")
        REFUSED = "refused", _("The address is not on the public internet.")
        OFF = "off", _("Sending to this address is switched off.")
        NO_SECRET = "no_secret", _("The signing secret cannot be read. Make a new one.")

    id = models.UUIDField(primary_key=True)
    # With a constraint, deleting an endpoint could make a simultaneous order fail to commit.
    endpoint = models.ForeignKey(
        Endpoint, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="deliveries"
    )
    event_type = models.CharField(max_length=40)
    subject = models.CharField(max_length=40, db_index=True)  # the order's or the product's id
    body = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveIntegerField(default=0)
    status = models.PositiveSmallIntegerField(null=True)  # of the last answer
    cause = models.CharField(max_length=12, choices=Cause, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    attempted_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(name="delivery_by_endpoint", fields=["endpoint", "id"])]

    @property
    def message_id(self) -> str:
        return f"msg_{self.pk.hex}"
