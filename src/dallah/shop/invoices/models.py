import zlib
from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from dallah.shop.orders.models import Order

RIYADH = ZoneInfo("Asia/Riyadh")  # ZATCA reads a time that has no zone as this


class Counter(models.Model):
    """The last invoice number, in one row. Unlike a database sequence, it is rolled back."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1)
    last = models.PositiveBigIntegerField(default=0)

    class Meta:
        constraints = [models.CheckConstraint(name="counter_one_row", condition=models.Q(id=1))]


class InvoiceNumber(models.Model):
    """Keeps numbers unique across all orders, however their tables are split."""

    number = models.PositiveBigIntegerField(primary_key=True)
    order_id = models.UUIDField()


class Invoice(models.Model):
    """An order's invoice, or one of its credit notes. It is never changed or deleted."""

    pk = models.CompositePrimaryKey("order_id", "position")
    # With no constraint in the database, since it stays when its order is archived.
    order = models.ForeignKey(
        Order,
        on_delete=models.PROTECT,
        related_name="invoices",
        db_index=False,
        db_constraint=False,
    )
    position = models.PositiveSmallIntegerField()  # 0, or one more than its credit's
    number = models.PositiveBigIntegerField(db_index=True)
    issued_at = models.DateTimeField()
    buyer_name = models.CharField(max_length=100)
    currency = models.CharField(max_length=3)
    total = models.PositiveBigIntegerField()  # with tax
    tax = models.PositiveBigIntegerField()
    snapshot = models.JSONField()  # `snapshot.Snapshot`

    class Meta:
        ordering = ["position"]
        indexes = [
            models.Index(name="credit_notes", fields=["number"], condition=models.Q(position__gt=0))
        ]

    @property
    def is_credit_note(self) -> bool:
        return self.position > 0

    @cached_property
    def zatca(self) -> "ZatcaDocument | None":
        """Its latest XML document, if it was issued under phase 2."""
        if not self.snapshot.get("zatca"):
            return None
        revisions = ZatcaDocument.objects.filter(number=self.number).order_by("revision")
        return revisions.select_related("unit").last()

    @property
    def details(self) -> Any:
        """The snapshot, with what was corrected after ZATCA rejected it."""
        return (self.zatca and self.zatca.snapshot) or self.snapshot

    @property
    def reference(self) -> str:
        return self.zatca.reference if self.zatca else str(self.number)

    @property
    def is_released(self) -> bool:
        """Whether the buyer may have it yet."""
        return self.zatca is None or self.zatca.is_released

    @property
    def label(self) -> str:
        wording = _("Credit note %(number)s") if self.is_credit_note else _("Invoice %(number)s")
        return wording % {"number": self.reference}

    @property
    def file_name(self) -> str:
        return f"{'credit-note' if self.is_credit_note else 'invoice'}-{self.reference}.pdf"


class ZatcaUnit(models.Model):
    """What ZATCA calls an EGS unit: one key, one certificate and one chain of documents.

    Its state and the head of its chain change only while the invoice counter is locked.
    """

    class Environment(models.TextChoices):
        SIMULATION = "simulation", _("Simulation, as a rehearsal")
        PRODUCTION = "production", _("Production, for real")

    class State(models.TextChoices):
        ONBOARDING = "onboarding"
        FAILED = "failed"  # its onboarding did
        ACTIVE = "active"
        PAUSED = "paused"  # another copy of the shop may have continued its chain
        ENDED = "ended"

    id = models.UUIDField(primary_key=True, default=uuid4)
    serial = models.UUIDField(default=uuid4)  # names it at ZATCA, and stays through a renewal
    renews = models.UUIDField(null=True)  # another unit's id
    environment = models.CharField(max_length=10)
    state = models.CharField(max_length=10, default=State.ONBOARDING)
    created_at = models.DateTimeField(default=timezone.now)
    vat_number = models.CharField(max_length=15)
    tin = models.CharField(max_length=10, blank=True)  # of a member of a VAT group

    # These three are encrypted. The code from the portal is kept only until it has been used.
    otp = models.TextField(blank=True)
    private_key = models.TextField(blank=True)
    secret = models.TextField(blank=True)
    certificate = models.TextField(blank=True)  # base64 DER; during onboarding, for compliance
    request_id = models.CharField(max_length=40, blank=True)
    expires_at = models.DateTimeField(null=True)
    messages = models.JSONField(default=list)  # why its onboarding failed
    is_refused = models.BooleanField(default=False)  # ZATCA's last answer to it was 401

    counter = models.PositiveBigIntegerField(default=0)
    last_hash = models.CharField(max_length=88, blank=True)

    @property
    def age(self) -> timedelta:
        return timezone.now() - self.created_at

    @property
    def is_simulation(self) -> bool:
        return self.environment == self.Environment.SIMULATION


class ZatcaDocument(models.Model):
    """An invoice or credit note as signed XML. It is never deleted, and its XML never changes.

    It has no foreign key to its order, so its table stays whole when the orders' are split, and the
    database can keep each place in a chain unique.
    """

    class State(models.TextChoices):
        UNSIGNED = "unsigned", pgettext_lazy("e-invoice", "Waiting to be signed")
        WAITING = "waiting", pgettext_lazy("e-invoice", "Waiting to be sent")
        ACCEPTED = "accepted", pgettext_lazy("e-invoice", "Accepted")
        WARNED = "warned", pgettext_lazy("e-invoice", "Accepted with warnings")
        REJECTED = "rejected", pgettext_lazy("e-invoice", "Rejected")
        REPLACED = "replaced", pgettext_lazy("e-invoice", "Rejected, and reissued")
        DROPPED = "dropped", pgettext_lazy("e-invoice", "Will not be sent")

    PENDING = (State.UNSIGNED, State.WAITING)
    # These are dropped when the simulation ends, since the law asks nothing of them.
    OPEN_REHEARSALS = models.Q(
        unit__environment=ZatcaUnit.Environment.SIMULATION,
        state__in=(State.WAITING, State.REJECTED),
    )

    id = models.UUIDField(primary_key=True, default=uuid4)  # the document's own UUID
    order_id = models.UUIDField()
    position = models.PositiveSmallIntegerField()
    number = models.PositiveBigIntegerField()
    revision = models.PositiveSmallIntegerField(default=1)  # one more after each rejection
    issued_at = models.DateTimeField(db_index=True)
    is_standard = models.BooleanField()
    snapshot = models.JSONField(null=True)  # only if it differs from the invoice's

    unit = models.ForeignKey(ZatcaUnit, null=True, on_delete=models.PROTECT, db_index=False)
    counter = models.PositiveBigIntegerField(null=True)
    hash = models.CharField(max_length=44, blank=True)
    # Both are compressed, to a quarter of their size.
    signed = models.BinaryField(null=True)
    cleared = models.BinaryField(null=True)  # as ZATCA stamped and returned it
    qr = models.TextField(blank=True)

    state = models.CharField(max_length=10, choices=State, default=State.UNSIGNED)
    messages = models.JSONField(default=list)  # ZATCA's last answer, or why there was none
    attempts = models.PositiveIntegerField(default=0)
    next_try_at = models.DateTimeField(default=timezone.now)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(name="zatca_by_state", fields=["state", "number"]),
            models.Index(
                name="zatca_to_send", fields=["next_try_at"], condition=models.Q(state="waiting")
            ),
        ]
        constraints = [
            models.UniqueConstraint(name="zatca_chain_has_no_fork", fields=["unit", "counter"]),
            models.UniqueConstraint(name="zatca_one_revision", fields=["number", "revision"]),
        ]

    @property
    def reference(self) -> str:
        """Its invoice number. A reissued document needs a new one, so 12 is followed by 12-2."""
        return str(self.number) if self.revision == 1 else f"{self.number}-{self.revision}"

    @property
    def label(self) -> str:
        wording = _("Credit note %(number)s") if self.position else _("Invoice %(number)s")
        return wording % {"number": self.reference}

    @property
    def is_released(self) -> bool:
        """A simplified document goes to the buyer once it is signed, and a standard one cleared."""
        if self.is_standard:
            return self.state in (self.State.ACCEPTED, self.State.WARNED, self.State.DROPPED)
        return self.state != self.State.UNSIGNED

    @property
    def signed_xml(self) -> bytes:
        return zlib.decompress(self.signed) if self.signed else b""

    @property
    def xml(self) -> bytes:
        """The copy to share and to archive. It is empty until the document is signed."""
        return zlib.decompress(self.cleared) if self.cleared else self.signed_xml

    @property
    def invoice(self) -> Invoice:
        return Invoice.objects.get(order_id=self.order_id, position=self.position)

    @cached_property
    def credited(self) -> "ZatcaDocument | None":
        """On a credit note, its invoice's latest document, if that was issued under phase 2."""
        if not self.position:
            return None
        return Invoice.objects.get(order_id=self.order_id, position=0).zatca

    @property
    def awaits_invoice(self) -> bool:
        """Whether it credits a rejected invoice, whose number and details are not settled yet."""
        if self.state != self.State.UNSIGNED or (original := self.credited) is None:
            return False
        is_being_reissued = original.revision > 1 and original.state in self.PENDING
        return is_being_reissued or original.state == self.State.REJECTED

    def file_name(self, signer: ZatcaUnit) -> str:
        """Return the name that ZATCA asks for: the VAT number, date, time and invoice number."""
        issued = self.issued_at.astimezone(RIYADH)
        return f"{signer.vat_number}_{issued:%Y%m%dT%H%M%S}_{self.reference}.xml"


def prefetch_zatca(invoices: Sequence[Invoice]) -> None:
    """Fill each invoice's `zatca` in one query, without the XML."""
    numbers = [each.number for each in invoices if each.snapshot.get("zatca")]
    documents = ZatcaDocument.objects.filter(number__in=numbers).defer("signed", "cleared")
    latest = {each.number: each for each in documents.select_related("unit").order_by("revision")}
    for invoice in invoices:
        invoice.zatca = latest.get(invoice.number)
