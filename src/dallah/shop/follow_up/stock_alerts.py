"""Takes a shopper's request to be told when a sold-out variant is back."""

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.infra.database.locks import lock
from dallah.shop.catalog.models import Variant
from dallah.shop.customers.passwords import read_email
from dallah.shop.geography.phones import parse_phone
from dallah.shop.messaging.limits import is_served
from dallah.shop.refusal import BadInput, Conflict
from dallah.shop.reminders.models import Reminder, new_token, reminders_to
from dallah.shop.store.models import Store

WORDING = gettext_lazy("We will send you one message when it is back, and nothing else.")
MOST_WAITING = 10  # for one address
_UNSENT = (Reminder.State.WAITING, Reminder.State.QUEUED)


def ask_for_alert(variant: Variant, contact: str, store: Store, language: str) -> None:
    """Asking twice changes nothing. Nothing tells the caller what the address has asked before."""
    if not store.stock_alerts_enabled:
        raise Conflict(_("The shop does not send these messages at the moment."))
    if variant.quantity != 0:
        raise Conflict(_("It is in stock now, so you can order it."))
    email, phone = _read_contact(contact, store)
    with transaction.atomic():
        lock("stock alerts")
        # An address has few reminders. Given their kind and state, SQLite would read everyone's.
        own = reminders_to([email, phone]).order_by("-pk").only("kind", "state", "variant")
        waiting = [e for e in own if e.kind == Reminder.Kind.STOCK and e.state in _UNSENT]
        if any(each.variant_id == variant.pk for each in waiting):
            return
        # The oldest makes room, so that a stranger cannot use up an address's places for good.
        Reminder.objects.filter(pk__in=[each.pk for each in waiting[MOST_WAITING - 1 :]]).delete()
        Reminder.objects.create(
            kind=Reminder.Kind.STOCK,
            token=new_token(),
            variant=variant,
            email=email,
            phone=phone,
            language=language,
            wording=str(WORDING),
        )


def _read_contact(typed: str, store: Store) -> tuple[str, str]:
    if "@" in typed or not store.sends_messages or not any(map(str.isdigit, typed)):
        return read_email(typed), ""
    if not is_served(phone := parse_phone(typed, store.country)):
        raise BadInput(_("We cannot send messages to this number. Write an email instead."))
    return "", phone
