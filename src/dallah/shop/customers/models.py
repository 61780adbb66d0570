"""A customer is not a Django user and has no Django session, so none can pass for staff."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.links import MailedLink
from dallah.shop.geography.countries import countries
from dallah.shop.paths import local


class Customer(models.Model):
    """A shopper's account. It has an email that a link has verified, or a phone that a code has."""

    email = models.EmailField(blank=True, db_index=True)  # kept in lower case
    phone = models.CharField(max_length=20, blank=True, default="", db_default="", db_index=True)
    code_used_at = models.DateTimeField(null=True)  # its last sign-in by phone
    name = models.CharField(max_length=100)
    password = models.CharField(max_length=128)  # hashed
    cart_token = models.CharField(max_length=32, blank=True, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["email"], condition=~Q(email=""), name="customer_email"
            ),
            models.UniqueConstraint(
                fields=["phone"], condition=~Q(phone=""), name="customer_phone"
            ),
        ]


class SignInCode(models.Model):
    digest = models.CharField(primary_key=True, max_length=64)  # of the asking browser's cookie
    phone = models.CharField(max_length=20, db_index=True)  # E.164
    code = models.TextField()  # encrypted, since a hash of six digits would hide nothing
    guesses = models.PositiveSmallIntegerField(default=0)
    sent_at = models.DateTimeField()
    expires_at = models.DateTimeField()


class CustomerSession(models.Model):
    digest = models.CharField(primary_key=True, max_length=64)  # of the cookie
    customer = models.ForeignKey(Customer, on_delete=models.CASCADE, related_name="sessions")
    expires_at = models.DateTimeField(db_index=True)


class AccountLink(MailedLink):
    """A mailed link that lets its recipient create the account or reset its password."""

    language = models.CharField(max_length=2)

    @property
    def path(self) -> str:
        return local(f"/account/link/{self.token}", self.language)


class Address(models.Model):
    customer = models.ForeignKey(Customer, on_delete=models.CASCADE, related_name="addresses")
    name = models.CharField(max_length=100)
    phone = models.CharField(max_length=20)  # E.164
    country_code = models.CharField(max_length=2)
    city = models.CharField(max_length=100)
    district = models.CharField(max_length=100, blank=True)
    line1 = models.CharField(max_length=200)
    short_address = models.CharField(max_length=8, blank=True)
    used_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-used_at", "-pk"]

    @property
    def lines(self) -> list[str]:
        place = countries()[self.country_code].find_place(self.city)
        parts = (self.line1, self.district, place.label if place else self.city, self.short_address)
        return [part for part in parts if part]


class Source(models.TextChoices):
    """Where a contact, a consent or a past order came from."""

    SHOPIFY = "shopify", _("Shopify")
    WOOCOMMERCE = "woocommerce", _("WooCommerce")
    SALLA = "salla", _("Salla")
    ZID = "zid", _("Zid")
    SHEET = "sheet", _("An imported sheet")
    CUSTOMER = "customer", _("The customer")
    STAFF = "staff", _("The shop's staff")


class Contact(models.Model):
    """What the shop knows about a person, who need not have an account or an order here.

    Neither the email nor the phone is verified, so a contact gives access to nothing. It belongs
    to an account only by having the account's email.
    """

    name = models.CharField(max_length=100, blank=True)
    email = models.EmailField(blank=True, db_index=True)  # in lower case
    phone = models.CharField(max_length=20, blank=True, db_index=True)  # E.164
    note = models.TextField(blank=True)  # for staff
    addresses = models.JSONField(default=list)  # of `contact_addresses.ContactAddress`
    source = models.CharField(max_length=20, choices=Source)
    created_at = models.DateTimeField(default=timezone.now)  # in the old shop, if that is known
    # Only the phone ties some of these details to the email, so they may be another person's.
    is_linked_by_phone = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["email"], condition=~Q(email=""), name="contact_email"),
            models.UniqueConstraint(fields=["phone"], condition=~Q(phone=""), name="contact_phone"),
        ]


class ContactTag(models.Model):
    contact = models.ForeignKey(Contact, models.CASCADE, related_name="tags", db_index=False)
    name = models.CharField(max_length=255)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["contact", "name"], name="contact_tag")]


class Consent(models.Model):
    """The latest answer about marketing on one channel. No row means no consent.

    It belongs to the email or phone that messages would go to, so a guest can have one too.
    """

    class Channel(models.TextChoices):
        EMAIL = "email", _("Email")
        SMS = "sms", _("SMS")
        WHATSAPP = "whatsapp", _("WhatsApp")

    address = models.CharField(max_length=254)  # an email in lower case, or a phone in E.164
    channel = models.CharField(max_length=10, choices=Channel)
    is_granted = models.BooleanField()
    source = models.CharField(max_length=20, choices=Source)
    answered_at = models.DateTimeField(null=True)  # null if the source did not say
    recorded_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["channel", "address"]
        constraints = [models.UniqueConstraint(fields=["address", "channel"], name="one_consent")]
        indexes = [
            models.Index(
                name="consent_granted", fields=["channel", "address"], condition=Q(is_granted=True)
            )
        ]


class ConsentRecord(models.Model):
    """One answer in the history of a `Consent`: what was said, when, and from where."""

    class Place(models.TextChoices):
        CHECKOUT = "checkout", _("At the checkout")
        API = "api", _("Through the API")
        SIGN_UP = "sign_up", _("When opening the account")
        ACCOUNT = "account", _("In the account")
        ORDER_PAGE = "order_page", _("On the order's page")
        LINK = "link", _("By an unsubscribe link")
        BACK_OFFICE = "back_office", _("In the back office")
        IMPORT = "import", _("By an import")

    address = models.CharField(max_length=254, db_index=True)
    channel = models.CharField(max_length=10, choices=Consent.Channel)
    is_granted = models.BooleanField()
    source = models.CharField(max_length=20, choices=Source)
    place = models.CharField(max_length=20, choices=Place)
    wording = models.CharField(max_length=500, blank=True)  # the sentence that was agreed to
    # The order that the answer came with or through. Anyone can type any address into an order.
    order_number = models.BigIntegerField(null=True, db_index=True)
    answered_at = models.DateTimeField(null=True)
    recorded_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def as_consent(self) -> Consent:
        return Consent(**{name: getattr(self, name) for name in ANSWER_FIELDS})


# What a `Consent` has in common with the `ConsentRecord` that it came from.
ANSWER_FIELDS = ("channel", "address", "is_granted", "source", "answered_at", "recorded_at")


class ErasedIdentifier(models.Model):
    """A keyed hash of an erased person's email or phone, so that no import brings them back."""

    digest = models.CharField(primary_key=True, max_length=64)


class PastOrder(models.Model):
    """An order of the merchant's old shop. It is history only: nothing here acts on it.

    Like a guest's order, it is tied to a person by its own email and phone. Its amounts are in
    minor units of its own currency.
    """

    class Status(models.TextChoices):
        PENDING = "pending", _("Awaiting payment")
        PROCESSING = "processing", _("Being prepared")
        SHIPPED = "shipped", _("Shipped")
        COMPLETED = "completed", _("Completed")
        CANCELLED = "cancelled", _("Cancelled")
        REFUNDED = "refunded", _("Returned or refunded")
        OTHER = "other", _("Another status")

    source = models.CharField(max_length=20, choices=Source)
    source_id = models.CharField(max_length=64, blank=True)  # tells equal numbers apart
    number = models.CharField(max_length=64, db_index=True)  # without a leading #
    placed_at = models.DateTimeField(db_index=True)
    changed_at = models.DateTimeField(null=True)  # in the old shop, if it said
    status = models.CharField(max_length=10, choices=Status, default=Status.OTHER)
    source_status = models.CharField(max_length=100, blank=True)  # in the old shop's own words

    name = models.CharField(max_length=100, blank=True)
    email = models.EmailField(blank=True, db_index=True)  # in lower case
    phone = models.CharField(max_length=20, blank=True, db_index=True)  # E.164
    address = models.TextField(blank=True)
    billing_address = models.TextField(blank=True)  # if it is another
    note = models.TextField(blank=True)  # shown to staff only
    tracking_number = models.CharField(max_length=100, blank=True)
    is_erased = models.BooleanField(default=False)

    lines = models.JSONField(default=list)  # each has `name`, `sku`, `quantity` and `total` or null
    currency = models.CharField(max_length=3)
    subtotal = models.BigIntegerField(null=True)
    discount = models.BigIntegerField(default=0)
    shipping = models.BigIntegerField(default=0)
    fees = models.BigIntegerField(default=0)
    tax = models.BigIntegerField(default=0)
    total = models.BigIntegerField()
    refunded = models.BigIntegerField(default=0)
    coupon_code = models.CharField(max_length=100, blank=True)
    payment_method = models.CharField(max_length=100, blank=True)
    shipping_method = models.CharField(max_length=100, blank=True)

    class Meta:
        ordering = ["-placed_at", "-pk"]

    @property
    def status_label(self) -> str:
        is_unknown = self.status == self.Status.OTHER
        return self.source_status if is_unknown else self.get_status_display()
