"""Putting a log entry's codes and values into words, in the reader's language."""

from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Field
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.shop.accounts.log_actions import ORDER_EVENT, Action
from dallah.shop.accounts.log_values import Value, label_of
from dallah.shop.accounts.models import LogEntry
from dallah.shop.geography.countries import countries
from dallah.shop.messaging.kinds import KINDS
from dallah.shop.money import format_money
from dallah.shop.payments.methods import payment_label
from dallah.shop.pixels.vendors import VENDORS
from dallah.shop.pricing.quote import percent
from dallah.shop.text import localized
from dallah.web.backoffice.dates import moment
from dallah.web.backoffice.orders.timeline import event_labels

# For each kind of record: what it is called, its own page, and the page that lists it.
_SUBJECTS = {
    "apitoken": (gettext_lazy("API tokens"), "", "tokens"),
    "blockedphone": (gettext_lazy("Blocked phones"), "", "blocked_phones"),
    "brand": (gettext_lazy("Brands"), "brand", ""),
    "orderbatch": (gettext_lazy("Bulk changes"), "order_batch", ""),
    "bulkedit": (gettext_lazy("Bulk changes"), "bulk_edit", ""),
    "carrier": (gettext_lazy("Carriers"), "carrier", ""),
    "category": (gettext_lazy("Categories"), "category", ""),
    "channel": (gettext_lazy("WhatsApp and SMS"), "channel", ""),
    "contentpage": (gettext_lazy("Information pages"), "page", ""),
    "coupon": (gettext_lazy("Coupons"), "coupon", ""),
    "couriersheet": (gettext_lazy("Courier sheets"), "", "courier"),
    "customer": (gettext_lazy("Customer"), "customer", ""),
    "endpoint": (gettext_lazy("Webhooks"), "webhook", ""),
    "gateway": (gettext_lazy("Payment methods"), "gateway", ""),
    "import": (gettext_lazy("Import and export"), "import_file", "import"),
    "invitation": (gettext_lazy("Staff"), "", "staff"),
    "mailserver": (gettext_lazy("Sending email"), "", "mail"),
    "messagesettings": (gettext_lazy("WhatsApp and SMS"), "", "messages"),
    "option": (gettext_lazy("Payment methods"), "manual_method", ""),
    "order": (gettext_lazy("Orders"), "order", ""),
    "pixels": (gettext_lazy("Advertising pixels"), "", "pixels"),
    "product": (gettext_lazy("Products"), "product", ""),
    "promotion": (gettext_lazy("Offers"), "offer", ""),
    "review": (gettext_lazy("Reviews"), "review", ""),
    "sale": (gettext_lazy("Scheduled sales"), "sale", ""),
    "section": (gettext_lazy("Home page and menus"), "", "design"),
    "sectionitem": (gettext_lazy("Home page and menus"), "", "design"),
    "shippingrate": (gettext_lazy("Shipping"), "rate", ""),
    "smstext": (gettext_lazy("SMS texts"), "sms_text", ""),
    "spend": (gettext_lazy("Advertising spend"), "spend", ""),
    "store": (gettext_lazy("Settings"), "", "settings"),
    "synonyms": (gettext_lazy("Synonyms"), "synonyms_edit", ""),
    "user": (gettext_lazy("Staff"), "member", ""),
}


class WordedEntry(NamedTuple):
    action: str
    subject: str
    path: str
    changes: list[tuple[str | None, ...]]  # label, old and new; a hidden change has only a label
    section: str = ""  # the kind of record, if `subject` is a record's name


def word_entry(entry: LogEntry) -> WordedEntry:
    name = localized(*entry.subject)
    if not entry.actions:  # an earlier release stored its words in both languages
        changes = [tuple(pair and localized(*pair) for pair in each) for each in entry.changes]
        return WordedEntry(localized(*entry.action), name, entry.path, changes)
    section, own_page, list_page = _SUBJECTS.get(entry.subject_model, ("", "", ""))
    path = reverse(f"admin:{list_page}") if list_page else ""
    if own_page and entry.subject_id:
        path = reverse(f"admin:{own_page}", args=[entry.subject_id])
    return WordedEntry(
        " ".join(_word_action(action, name) for action in entry.actions),
        name or str(section),
        path,
        [_word_change(change) for change in entry.changes],
        str(section) if name else "",
    )


def _word_action(action: dict[str, Any], name: str) -> str:
    code, values = action["code"], {key: _word_value(value) for key, value in action.items()}
    if code.startswith(ORDER_EVENT):
        label = event_labels().get(code.removeprefix(ORDER_EVENT), code)
        return f"{label}: {values['amount']}." if "amount" in values else f"{label}."
    # After a downgrade, the log may have a code that this release does not know.
    return str(Action(code).label % {"name": name, **values} if code in Action.values else code)


def _word_change(change: dict[str, Any]) -> tuple[str | None, ...]:
    name = change["field"]
    vendor = VENDORS.get(name.removeprefix("pixels."))
    label = str(vendor.label if vendor else label_of(name, _model_fields().get(name)) or name)
    if variant := change.get("variant"):
        label = f"{label} ({localized(*variant)})"
    old, new = change.get("old"), change.get("new")
    return label, *(None if each is None else _word_field(name, each) for each in (old, new))


def _word_field(name: str, value: Value) -> str:
    field = _model_fields().get(name)
    if name == "payment.method":
        return payment_label(str(value))
    if name.endswith(".country_code") and value in countries():
        return countries()[str(value)].label
    if name == "store.cod_excluded_countries" and isinstance(value, list):
        return _(", ").join(_word_field("store.country_code", code) for code in value)
    if name == "messagesettings.muted" and isinstance(value, list):
        return _(", ").join(str(KINDS[each].label if each in KINDS else each) for each in value)
    if field and field.choices:
        return _("“%(status)s”") % {"status": dict(field.flatchoices).get(value, value)}
    return _word_value(value)


def _word_value(value: Value) -> str:
    match value:
        case bool():
            return _("Yes") if value else _("No")
        case list():
            return _(", ").join(map(_word_value, value))
        case {"amount": int(amount), "currency": currency}:
            return format_money(amount, currency)
        case {"rate": int(rate)}:
            return f"{percent(rate)}%"
        case {"time": time}:
            return moment(datetime.fromisoformat(time))
        case {"ar": arabic, "en": english}:
            return localized(arabic, english)
    return str(value)


@cache
def _model_fields() -> "dict[str, Field[Any, Any]]":
    return {
        f"{model._meta.model_name}.{field.name}": field
        for model in apps.get_models()
        for field in (*model._meta.fields, *model._meta.many_to_many)
    }
