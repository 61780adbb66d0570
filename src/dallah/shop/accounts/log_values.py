"""Which fields the activity log records, and their values as JSON that belongs to no language."""

import html
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache
from typing import Any

from django.db.models import Field, JSONField, Model, TextField
from django.utils import translation
from django.utils.functional import Promise
from django.utils.html import strip_tags
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from dallah.shop.text import one_line

Value = str | int | bool | list[Any] | dict[str, Any] | None

LONGEST_TEXT = 300

# A field is logged if it has a translated `verbose_name`, or a label here.
LABELS = {
    "addon.choices": _("Choices"),
    "addon.kind": _("What the customer gives"),
    "addon.max_length": _("Characters allowed"),
    "addon.price": _("Extra price"),
    "addon.required": _("It cannot be bought without this"),
    "apitoken.expires_at": _("Expiry date"),
    "apitoken.role": _("Role"),
    "brand.logo": _("Logo"),
    "category.picture": _("Picture"),
    "coupon.categories": _("Whole categories"),
    "coupon.ends": _("Coupon ends"),
    "coupon.is_active": _("The coupon is switched on"),
    "coupon.max_per_customer": _("Uses for each phone number"),
    "coupon.max_uses": _("Uses in all"),
    "coupon.minimum": _("Smallest order"),
    "coupon.starts": _("Coupon starts"),
    "coupon.value": _("Discount"),
    "endpoint.events": _("Events"),
    "import.created": _("Products added"),
    "import.updated": _("Products updated"),
    "import.records_created": _("Records added"),
    "import.records_updated": _("Records updated"),
    "invitation.role": _("Role"),
    "mailserver.host": _("Mail server"),
    "mailserver.password": _("Password"),
    "mailserver.port": _("Port"),
    "mailserver.security": _("Encryption"),
    "mailserver.sender": _("Sender's address"),
    "mailserver.service": _("Mail service"),
    "mailserver.username": _("User name"),
    "option.credentials": _("The gateway's keys"),
    "option.enabled": _("Offer it to buyers"),
    "option.instructions": _("How to pay"),
    "option.instructions_en": _("How to pay, in English"),
    "option.name": _("Name"),
    "option.name_en": _("Name in English"),
    "order.business": _("The company's details"),
    "order.buyer": _("The customer's details"),
    "order.coupon_code": _("Coupon code"),
    "order.paid": _("Amount paid"),
    "order.payment_method": _("Payment method"),
    "order.refunded": _("Amount refunded"),
    "order.restocked": _("Put the items back into stock"),
    "order.returned_units": _("Items taken back"),
    "order.shipping_name": _("Delivery method"),
    "orderline.unit_price": _("Price"),
    "payment.method": _("How it was paid"),
    "product.attributes": _("Attributes"),
    "product.addons": _("Add-ons"),
    "product.gallery": _("Pictures"),
    "product.options": _("Options"),
    "product.tags": _("Tags"),
    "promotion.categories": _("Whole categories"),
    "promotion.reward_categories": _("What the customer gets"),
    "promotion.terms": _("The offer's terms"),
    "sale.categories": _("Whole categories"),
    "sale.ends": _("Sale ends"),
    "sale.rate": _("Percentage off"),
    "sale.starts": _("Sale starts"),
    "sectionitem.picture": _("Picture"),
    "shippingrate.cities": _("Cities"),
    "shippingrate.free_above": _("Free for orders of at least"),
    "shippingrate.included_grams": _("Grams that the fee covers"),
    "shippingrate.is_active": _("Offer it to customers"),
    "shippingrate.per_kg": _("Fee for each further kilogram"),
    "shippingrate.position": _("Position"),
    "store.banner": _("Banner"),
    "store.cod_expire_days": _("Cancel after (days)"),
    "store.cod_remind_hours": _("Remind after (hours)"),
    "store.logo": _("Logo"),
    "store.tax_rate": _("VAT rate"),
    "synonyms.phrases": _("Words that mean the same"),
    "transferwait.days": _("Days to wait for a transfer"),
    "variant.picture": _("Picture"),
    "variant.stock": _("Stock"),
}
# The log says that these have changed, and never copies them. A webhook's address may hold a key.
_HIDDEN = {"password", "credentials", "url", "picture", "logo", "banner"}
_PERCENTAGES = {"rate", "tax_rate"}


@dataclass(frozen=True)
class Hidden:
    """A secret or a buyer's details: it is compared, and never stored."""

    value: object

    def __bool__(self) -> bool:
        return bool(self.value)


def money(amount: int, currency: str) -> Value:
    return {"amount": amount, "currency": currency}


def bilingual(arabic: str, english: str) -> Value:
    """Return a name that the merchant has written in both languages."""
    return {"ar": arabic, "en": english}


def name_of(row: object) -> tuple[str, str]:
    """Return the record's name as an Arabic reader sees it, and as an English reader does."""
    with translation.override("ar"):
        arabic = str(getattr(row, "label", row))
    with translation.override("en"):
        return arabic, str(getattr(row, "label", row))


def field_values(row: Model, currency: str = "") -> dict[str, Value | Hidden]:
    """Return the logged fields of `row`, by names like `coupon.minimum`."""
    return {name: _value_of(row, field, currency) for name, field in _named_fields(type(row))}


def differing_values(
    old: Model | None, new: Model, currency: str
) -> list[tuple[str, Value | Hidden, Value | Hidden]]:
    """Return the name and both values of each logged field that differs between two states."""
    before, after, found = vars(old) if old else {}, vars(new), []
    for name, attribute, field in _logged_fields(type(new)):
        if before.get(attribute) != after[attribute] and (old or after[attribute]):
            was = _value_of(old, field, currency) if old else None
            found.append((name, was, _value_of(new, field, currency)))
    return found


@cache
def _logged_fields(model: type[Model]) -> list[tuple[str, str, "Field[Any, Any]"]]:
    """Return the logged name, the attribute and the field of each one that is not JSON."""
    named = _named_fields(model)
    return [(name, each.attname, each) for name, each in named if not isinstance(each, JSONField)]


@cache
def _named_fields(model: type[Model]) -> list[tuple[str, "Field[Any, Any]"]]:
    named = ((f"{model._meta.model_name}.{field.name}", field) for field in model._meta.fields)
    return [(name, field) for name, field in named if label_of(name, field)]


def label_of(name: str, field: "Field[Any, Any] | None") -> StrOrPromise | None:
    if field and isinstance(field.verbose_name, Promise):
        return field.verbose_name
    return LABELS.get(name)


def shorten(value: Value) -> Value:
    is_long = isinstance(value, str) and len(value) > LONGEST_TEXT
    return f"{str(value)[:LONGEST_TEXT]}…" if is_long else value


def _value_of(row: Model, field: "Field[Any, Any]", currency: str) -> Value | Hidden:
    value = getattr(row, field.attname)
    if field.name in _HIDDEN:
        return Hidden(value)
    if value is None:
        return None
    if field.is_relation:
        return bilingual(*name_of(getattr(row, field.name)))
    if isinstance(value, datetime):
        return {"time": value.astimezone(UTC).isoformat()}
    if isinstance(value, date):
        return value.isoformat()
    # A coupon's `value` is a percentage or an amount, depending on its kind.
    is_percent_coupon = field.name == "value" and getattr(row, "kind", "") == "percent"
    if field.name in _PERCENTAGES or is_percent_coupon:
        return {"rate": value}
    if field.get_internal_type() == "PositiveBigIntegerField":  # the type of every amount
        return money(value, currency)
    if isinstance(field, TextField) and value.startswith(("<p>", "<ul>", "<ol>", "<h")):
        return one_line(html.unescape(strip_tags(value.replace("<", " <"))))  # cleaned rich text
    plain: Value = value
    return plain
