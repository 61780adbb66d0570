"""Orders, with their lines, timeline and credits.

An order's id is a UUIDv7, and every row that belongs to it has that id in its primary key, so these
tables can be partitioned by month or sharded on one key. Values that must be unique across all
orders are kept apart in `OrderKey`, and nothing here has a foreign key to the catalog.
"""

from datetime import datetime
from typing import TypedDict

from django.db import models
from django.db.models import F, Func
from django.db.models.functions import Cast, Length, Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from dallah.shop.catalog.chosen_addons import ChosenAddon
from dallah.shop.catalog.line_items import line_key
from dallah.shop.geography.countries import countries
from dallah.shop.geography.national_address import NationalAddress, address_lines
from dallah.shop.orders.sources import source_label
from dallah.shop.orders.tracking import tracking_url
from dallah.shop.paths import order_path
from dallah.shop.pricing.agreed_terms import AppliedOffer, applied_among
from dallah.shop.store.vat_reasons import describe_reason
from dallah.shop.text import localized

FIRST_NUMBER = 1001
COD = "cod"  # the payment method that is cash on delivery


class Status(models.TextChoices):
    AWAITING_PAYMENT = "awaiting_payment", pgettext_lazy("order", "Awaiting payment")
    PENDING = "pending", pgettext_lazy("order", "Awaiting confirmation")
    CONFIRMED = "confirmed", pgettext_lazy("order", "Confirmed")
    SHIPPED = "shipped", pgettext_lazy("order", "Shipped")
    DELIVERED = "delivered", pgettext_lazy("order", "Delivered")
    CANCELLED = "cancelled", pgettext_lazy("order", "Cancelled")
    REFUSED = "refused", pgettext_lazy("order", "Refused at the door")
    RETURNED = "returned", pgettext_lazy("order", "Returned")


class Hold(models.TextChoices):
    """Why an order may not leave the shop until staff have looked at it."""

    PAYING = "paying", _("A payment for it is still being processed by the gateway.")
    REFUNDED = "refunded", _("Part of its payment was refunded at the gateway.")
    DISPUTED = "disputed", _("The customer has disputed its payment with the bank.")


class ReturnState(models.TextChoices):
    """The state of an open return request, which ends once it is declined or its items are back."""

    REQUESTED = "requested", _("Return requested")
    ACCEPTED = "accepted", _("Return accepted")


UNCONFIRMED = (Status.AWAITING_PAYMENT, Status.PENDING)
UNSENT = (*UNCONFIRMED, Status.CONFIRMED)
CLOSED = (Status.CANCELLED, Status.REFUSED, Status.RETURNED)
# `Order.balance`, for queries.
BALANCE = F("total") - F("credited") - F("paid") - F("with_courier") + F("refunded")
# The orders with an `Order.outstanding`, and those with an `Order.owed`. A query uses their
# indexes only if it has these very conditions.
OUTSTANDING = models.Q(paid__lt=F("total") - F("credited") + F("refunded")) | models.Q(
    with_courier__gt=0
)
OWED = models.Q(paid__gt=F("total") - F("credited") - F("with_courier") + F("refunded"))
# What an order is, as far as the reports' sums need to know whether it has changed. Each event
# raises `version`, and the other columns are those that can change without an event.
STATE = Func(
    *(Cast(name, models.TextField()) for name in ("version", "credited", "refunded")),
    Cast(Func("customer_id", template="coalesce(%(expressions)s, 0)"), models.TextField()),
    Cast(Length("phone"), models.TextField()),
    arg_joiner=" || ' ' || ",
    output_field=models.TextField(),
    template="(%(expressions)s)",
)
# The orders that are new, or have changed since they were summed. It is written with IS NULL so
# that PostgreSQL expects few of them, and uses their index.
UNSUMMED = models.Q(
    Func(
        "summed_as",
        STATE,
        arg_joiner=" = ",
        output_field=models.BooleanField(),
        template="(nullif(%(expressions)s, false) IS NULL)",
    )
)

RETURNING = ~models.Q(return_state="")
TRACKED = ~models.Q(tracking_number="")
OF_BUSINESS = models.Q(business__isnull=False)
# `Order.needs_short_address`, for queries.
NEEDS_SHORT_ADDRESS = models.Q(
    status__in=UNSENT,
    country_code="SA",
    short_address="",
    requires_shipping=True,
    is_pickup=False,
    by_own_drivers=False,
)


class Business(TypedDict):
    """A buyer who needs a standard tax invoice in a company's name."""

    name: str
    vat_number: str
    national_address: NationalAddress | None  # None for a company outside Saudi Arabia


class OrderKey(models.Model):
    """Allocates an order's number, and maps its idempotency key to the order."""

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
    invoiced_at = models.DateTimeField(null=True, db_index=True)  # also when our invoices are off
    version = models.PositiveIntegerField(default=0)  # how many events it has
    entered_by = models.CharField(max_length=254, blank=True)  # staff, if not the buyer
    customer_id = models.BigIntegerField(null=True, db_index=True)  # the buyer's account
    # Keyed hashes of where it was placed from, until it is settled: see `checkout.holds`.
    address_hash = models.CharField(max_length=32, null=True)
    network_hash = models.CharField(max_length=32, null=True)

    name = models.CharField(_("Name"), max_length=100)
    phone = models.CharField(_("Phone"), max_length=20)  # E.164
    email = models.EmailField(_("Email"), blank=True)
    country_code = models.CharField(max_length=2)
    city = models.CharField(max_length=100)  # the list's Arabic name, or as typed
    district = models.CharField(max_length=100, blank=True)
    line1 = models.CharField(max_length=200)
    short_address = models.CharField(max_length=8, blank=True)
    note = models.CharField(max_length=500, blank=True)
    business = models.JSONField(null=True)  # a `Business`
    # Where the buyer came from: the names that reports use, and `sources.DETAILS` as they came.
    source = models.CharField(max_length=100, blank=True, default="", db_default="")
    campaign = models.CharField(max_length=100, blank=True, default="", db_default="")
    source_details = models.JSONField(null=True)

    shipping_rate_id = models.BigIntegerField(null=True)
    shipping_name = models.CharField(max_length=100, blank=True)
    shipping_name_en = models.CharField(max_length=100, blank=True)
    shipping_note = models.CharField(max_length=200, blank=True)
    # What the parcel costs the shop if it is delivered, and if it is refused. Only staff see them.
    shipping_cost = models.PositiveBigIntegerField(null=True)
    refusal_cost = models.PositiveBigIntegerField(null=True)
    is_pickup = models.BooleanField(default=False)
    by_own_drivers = models.BooleanField(default=False, db_default=False)
    # False if none of its lines does. It then has no address, no rate and no cash fee.
    requires_shipping = models.BooleanField(default=True, db_default=True)
    carrier = models.CharField(_("Carrier"), max_length=100, blank=True)
    tracking_number = models.CharField(_("Tracking number"), max_length=100, blank=True)
    # The tracking page that a carrier gave for that number, if it gave one.
    tracking_link = models.CharField(max_length=500, blank=True, default="", db_default="")
    is_booked = models.BooleanField(default=False, db_default=False)  # see `shipments`
    hold = models.CharField(max_length=10, choices=Hold, blank=True)
    # The courier's sheet on which it was handed over, and the cash that the courier was told to
    # collect, by that sheet, by a booking or else by the packing slip.
    sheet_number = models.BigIntegerField(null=True)
    sheet_cash = models.PositiveBigIntegerField(default=0)
    # The buyer's open return request. Its reason and its answer are on the timeline.
    return_state = models.CharField(
        max_length=10, choices=ReturnState, blank=True, default="", db_default=""
    )
    return_units = models.JSONField(null=True)  # those yet to come back, by `parts.Part.key`

    # How the buyer means to pay what is still due. Each `Payment` has a method of its own.
    payment_method = models.CharField(max_length=30)
    payment_name = models.CharField(max_length=100, blank=True)
    payment_name_en = models.CharField(max_length=100, blank=True)
    payment_instructions = models.TextField(blank=True)  # plain text, in the order's language

    coupon_code = models.CharField(max_length=40, blank=True)
    coupon_kind = models.CharField(max_length=20, blank=True)
    coupon_value = models.PositiveBigIntegerField(default=0)
    coupon_limits = models.JSONField(null=True)  # `AgreedLimits`, if it covers only some items
    offers = models.JSONField(null=True)  # an `AgreedOffer` for each that covered one of its items

    currency = models.CharField(max_length=3)
    subtotal = models.PositiveBigIntegerField()
    discount = models.PositiveBigIntegerField(default=0)  # by offers and the coupon
    offer_discount = models.PositiveBigIntegerField(default=0, db_default=0)  # the offers' part
    shipping = models.PositiveBigIntegerField()
    cod_fee = models.PositiveBigIntegerField(default=0)
    tax = models.PositiveBigIntegerField()
    tax_rate = models.PositiveIntegerField()
    tax_included = models.BooleanField()
    tax_shipping = models.BooleanField(default=True)
    # Its goods leave the shop's country, so they and their fees are zero-rated.
    is_export = models.BooleanField(default=False, db_default=False)
    # How far `subtotal` is below the listed prices, because an export had their VAT taken off.
    vat_deducted = models.PositiveBigIntegerField(default=0, db_default=0)
    total = models.PositiveBigIntegerField(_("Total"))
    # The sums of its credits, of its payments, and of its refunds that have not failed.
    credited = models.PositiveBigIntegerField(default=0)
    paid = models.PositiveBigIntegerField(default=0)
    refunded = models.PositiveBigIntegerField(default=0)
    # Cash that the buyer paid at the door and that has not reached the shop yet.
    # `payments/courier_cash.py` works it out from the two figures fixed at the delivery.
    with_courier = models.PositiveBigIntegerField(default=0)
    price_at_door = models.PositiveBigIntegerField(default=0)  # all payments needed to reach this
    cash_at_door = models.PositiveBigIntegerField(default=0)  # the part of it that was unpaid
    # Its `STATE` when it was last summed. Clear it after a change that leaves the state as it was.
    summed_as = models.TextField(null=True)

    class Meta:
        verbose_name = _("order")
        verbose_name_plural = _("orders")
        indexes = [
            models.Index(name="order_by_status", fields=["status", "id"]),
            models.Index(name="order_owed", fields=["id"], condition=OWED),
            models.Index(name="order_outstanding", fields=["status", "id"], condition=OUTSTANDING),
            models.Index(name="order_unsummed", fields=["id"], condition=UNSUMMED),
            models.Index(name="order_on_hold", fields=["id"], condition=~models.Q(hold="")),
            models.Index(name="order_returning", fields=["id"], condition=RETURNING),
            models.Index(name="order_of_business", fields=["number"], condition=OF_BUSINESS),
            models.Index(name="order_by_tracking", fields=["tracking_number"], condition=TRACKED),
            models.Index(name="order_by_phone", fields=["phone", "status"]),
            models.Index(Lower("email"), name="order_by_email"),  # for an account's guest orders
            models.Index(
                name="order_by_network",
                fields=["network_hash"],
                condition=models.Q(network_hash__isnull=False),
            ),
        ]
        constraints = [
            models.CheckConstraint(
                name="order_gives_back_no_more",
                condition=models.Q(
                    refunded__lte=F("paid") + F("with_courier"), credited__lte=F("total")
                ),
            )
        ]

    def __str__(self) -> str:
        return f"#{self.number}"

    @property
    def path(self) -> str:
        return order_path(self.id, self.secret, self.language)

    @property
    def applied_offers(self) -> list[AppliedOffer]:
        return applied_among(self.offers or ())

    @property
    def balance(self) -> int:
        """The buyer's balance: positive if the buyer owes the shop, negative if the shop owes."""
        return self.total - self.credited - self.buyer_paid + self.refunded

    @property
    def buyer_paid(self) -> int:
        """All that the buyer has paid, including cash that a courier still holds."""
        return self.paid + self.with_courier

    @property
    def due(self) -> int:
        """What the buyer still has to pay."""
        return max(0, self.balance)

    @property
    def owed(self) -> int:
        """What the shop has to give back to the buyer."""
        return max(0, -self.balance)

    @property
    def outstanding(self) -> int:
        """What has yet to reach the shop, from the buyer or from the courier."""
        return self.due + self.with_courier

    @property
    def cash_to_collect(self) -> int:
        """What the buyer is to be asked for at the door."""
        return self.due if self.is_cod and self.status in (*UNSENT, Status.SHIPPED) else 0

    @property
    def due_from_courier(self) -> int:
        """What a courier has to account for: cash collected, or still to be collected."""
        return self.with_courier + self.cash_to_collect

    @property
    def is_paid(self) -> bool:
        return not self.due and (self.buyer_paid > 0 or not self.total)

    @property
    def is_cod(self) -> bool:
        return self.payment_method == COD

    @property
    def goes_by_courier(self) -> bool:
        return self.requires_shipping and not self.is_pickup

    @property
    def ready_at(self) -> datetime | None:
        """Since when it has been waiting for its buyer to pick it up, if it is."""
        if not self.is_pickup or self.status != Status.CONFIRMED:
            return None
        ready = (each for each in self.events.all() if each.kind == OrderEvent.READY_FOR_PICKUP)
        return next((each.created_at for each in ready), None)

    @property
    def needs_short_address(self) -> bool:
        """Whether it has yet to go to a carrier, who would refuse it for lack of that address."""
        by_carrier = self.status in UNSENT and self.goes_by_courier and not self.by_own_drivers
        is_asked = by_carrier and countries()[self.country_code].has_short_address
        return is_asked and not self.short_address

    @property
    def is_editable(self) -> bool:
        """Whether the buyer's details and the way to pay can still be changed."""
        return self.status in UNSENT

    @property
    def can_be_repriced(self) -> bool:
        """Whether its items, shipping and coupon can still be changed."""
        return self.is_editable and self.invoiced_at is None

    @property
    def tracking_url(self) -> str:
        return self.tracking_link or tracking_url(self.carrier, self.tracking_number)

    @property
    def is_consigned(self) -> bool:
        """True once a sheet or a booking has told a courier about it, shipped or not."""
        return bool(self.sheet_number) or self.is_booked

    @property
    def payment_label(self) -> str:
        return localized(self.payment_name, self.payment_name_en)

    @property
    def shipping_label(self) -> str:
        return localized(self.shipping_name, self.shipping_name_en)

    @property
    def source_label(self) -> str:
        return source_label(self.source)

    @property
    def city_label(self) -> str:
        place = countries()[self.country_code].find_place(self.city)
        return place.label if place else self.city

    @property
    def address_lines(self) -> list[str]:
        parts = (self.line1, self.district, self.city_label, self.short_address)
        return [part for part in parts if part]

    @property
    def business_address_lines(self) -> list[str]:
        address = self.business and self.business["national_address"]
        return address_lines(address) if address else []


class DomesticTerms(TypedDict):
    """What an exported line would be in the shop's own country. An edit starts again from this."""

    price: int  # the variant's, as listed
    addon_prices: list[int]
    taxable: bool
    vat_reason: str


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
    unit_price = models.PositiveBigIntegerField()  # with its add-ons
    # The price that the variant was listed at, if staff have set its price on this line.
    usual_price = models.PositiveBigIntegerField(null=True)
    addons = models.JSONField(default=list, db_default=[])  # each a `ChosenAddon`, as an object
    unit_cost = models.PositiveBigIntegerField(null=True)  # `Variant.cost`; only staff may see it
    total = models.PositiveBigIntegerField()
    discount = models.PositiveBigIntegerField(default=0)  # its share of the order's
    offer_discount = models.PositiveBigIntegerField(default=0, db_default=0)  # the offers' part
    taxable = models.BooleanField(default=True)  # at the order's rate
    # A `VatReason`, if it is not taxable and the merchant has said why.
    vat_reason = models.CharField(max_length=20, blank=True, default="", db_default="")
    domestic_terms = models.JSONField(null=True)  # `DomesticTerms`, if it is exported
    grams = models.PositiveIntegerField(default=0)  # of one unit
    requires_shipping = models.BooleanField(default=True, db_default=True)
    took_stock = models.BooleanField()

    class Meta:
        ordering = ["position"]

    @property
    def label(self) -> str:
        return localized(self.name, self.name_en)

    @property
    def options_label(self) -> str:
        return localized(self.options, self.options_en)

    @property
    def chosen_addons(self) -> tuple[ChosenAddon, ...]:
        return tuple(ChosenAddon(**each) for each in self.addons)

    @property
    def key(self) -> int:
        return line_key(self.variant_id, (each.request for each in self.chosen_addons))

    @property
    def variant_price(self) -> int:
        return self.unit_price - sum(each.price for each in self.chosen_addons)

    @property
    def set_price(self) -> int | None:
        return None if self.usual_price is None else self.variant_price

    @property
    def at_home(self) -> DomesticTerms:
        """Its listed prices and its product's VAT, whether or not it is exported."""
        stored: DomesticTerms | None = self.domestic_terms
        return stored or DomesticTerms(
            price=self.variant_price,
            addon_prices=[each.price for each in self.chosen_addons],
            taxable=self.taxable,
            vat_reason=self.vat_reason,
        )

    @property
    def listed_addons(self) -> tuple[ChosenAddon, ...]:
        pairs = zip(self.chosen_addons, self.at_home["addon_prices"], strict=True)
        return tuple(each._replace(price=price) for each, price in pairs)

    @property
    def listed_price(self) -> int:
        """`unit_price` before any VAT was taken off it for an export."""
        return self.at_home["price"] + sum(self.at_home["addon_prices"])

    @property
    def vat_label(self) -> str:
        return "" if self.taxable else describe_reason(self.vat_reason)


class OrderEvent(models.Model):
    """An entry in the order's timeline. `kind` is a `Status`, or one of the constants below."""

    PLACED = "placed"
    EDITED = "edited"
    PRICE_SET = "price_set"  # of one line, by staff
    REMINDED = "reminded"
    PAYMENT_REMINDER = "payment_reminder"
    EXPIRED = "expired"  # just before the cancellation of an order that was not paid in time
    PAID = "paid"
    PAYMENT_PENDING = "payment_pending"
    PAYMENT_FAILED = "payment_failed"
    PAYMENT_VOIDED = "payment_voided"
    METHOD_CHANGED = "method_changed"
    DELIVERY_UNDONE = "delivery_undone"
    SURPLUS = "surplus"  # on a courier's sheet, and not recorded as paid
    UNPAID_AT_DOOR = "unpaid_at_door"
    DISPUTED = "disputed"
    DISPUTE_WON = "dispute_won"
    CHARGED_BACK = "charged_back"
    HELD = "held"
    RELEASED = "released"
    INVOICED = "invoiced"
    ITEMS_BACK = "items_back"  # with no money to credit for them
    CREDITED = "credited"
    REFUNDED = "refunded"
    REFUND_FAILED = "refund_failed"
    RETURN_REQUESTED = "return_requested"
    RETURN_ACCEPTED = "return_accepted"
    RETURN_DECLINED = "return_declined"
    BOOKING = "booking"  # staff have asked a carrier for a parcel
    BOOKED = "booked"
    BOOKING_FAILED = "booking_failed"
    UNBOOKING = "unbooking"
    UNBOOKED = "unbooked"
    PARCEL_PROBLEM = "parcel_problem"
    READY_FOR_PICKUP = "ready_for_pickup"
    CANCEL_ASKED = "cancel_asked"  # by the buyer, too late for it to be done without staff
    NOTE = "note"
    # Only the log has this kind. The event is another `shipped`, as buyers and webhooks are told.
    TRACKING_CHANGED = "tracking_changed"

    ABOUT_RETURNS = (RETURN_REQUESTED, RETURN_ACCEPTED, RETURN_DECLINED)

    pk = models.CompositePrimaryKey("order_id", "position")
    order = models.ForeignKey(
        Order, on_delete=models.CASCADE, related_name="events", db_index=False
    )
    position = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=20)
    actor = models.CharField(max_length=254, blank=True)
    amount = models.BigIntegerField(null=True)
    method = models.CharField(max_length=30, blank=True)  # by which the amount moved, if it did
    text = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField()

    class Meta:
        ordering = ["position"]


class CreditedPart(TypedDict):
    key: str  # as in `parts.Part`
    units: int
    value: int  # with tax


class Credit(models.Model):
    """An immutable reduction of an order's value, which a credit note documents."""

    pk = models.CompositePrimaryKey("order_id", "position")
    order = models.ForeignKey(
        Order, on_delete=models.CASCADE, related_name="credits", db_index=False
    )
    position = models.PositiveSmallIntegerField()
    reason = models.CharField(max_length=200)
    parts = models.JSONField()  # list[CreditedPart]
    total = models.PositiveBigIntegerField()  # with tax
    taxable = models.PositiveBigIntegerField()  # the part of `total` that bears VAT
    tax = models.PositiveBigIntegerField()
    restocked = models.BooleanField()
    after_invoice = models.BooleanField()  # only then does it count in sales and tax
    created_at = models.DateTimeField(db_index=True)

    class Meta:
        ordering = ["position"]


class ArchivedMonth(models.Model):
    """A month whose orders have been moved from these tables to an archive file."""

    month = models.CharField(max_length=7, primary_key=True)  # like 2025-01
    first_id = models.UUIDField()
    end_id = models.UUIDField()  # just past it
    orders = models.PositiveBigIntegerField()
    last_event_at = models.DateTimeField(null=True)  # reports up to then lack something
    file = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64)


class BlockedPhone(models.Model):
    """A number that may not order with cash on delivery."""

    phone = models.CharField(_("Phone"), max_length=20, unique=True)  # E.164
    reason = models.CharField(_("Reason"), max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
