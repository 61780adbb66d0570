"""Marketing consent: which of two answers stands, and how one is given or withdrawn.

Every answer is added to the history (`ConsentRecord`) and becomes the current one (`Consent`).
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dallah.infra.database.locks import lock
from dallah.infra.database.writes import insert
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.customers.contacts import CONTACTS_LOCK
from dallah.shop.customers.models import ANSWER_FIELDS, Consent, ConsentRecord, Customer, Source
from dallah.shop.customers.people import Person, account_holder
from dallah.shop.orders.models import Order

Place = ConsentRecord.Place
Key = tuple[str, str]  # an address and a channel

EMAIL_WORDING = _("Send me offers and news by email")
_GIVEN_HERE = (Source.CUSTOMER, Source.STAFF)


def supersedes(imported: Consent, stored: Consent) -> bool:
    """True if an imported answer replaces the stored one. Where dates cannot tell, refusal wins."""
    said_at, before = imported.answered_at, stored.answered_at
    is_later = bool(said_at and said_at > (before or stored.recorded_at))
    if stored.source in _GIVEN_HERE:
        return is_later and not imported.is_granted
    if stored.is_granted and not imported.is_granted:
        return not (said_at and before and said_at < before)
    return is_later


def keys_of(address: str) -> list[Key]:
    """Return an email or a phone with each channel that can reach it."""
    by_phone = (Consent.Channel.SMS, Consent.Channel.WHATSAPP)
    return [(address, each) for each in ([Consent.Channel.EMAIL] if "@" in address else by_phone)]


def records_of_orders(orders: QuerySet[Order]) -> QuerySet[ConsentRecord]:
    # A list, since orders may be on other servers than this table.
    numbers = list(orders.order_by().values_list("number", flat=True))
    return ConsentRecord.objects.filter(order_number__in=numbers)


def latest_answers(records: Iterable[ConsentRecord]) -> dict[Key, ConsentRecord]:
    return {(each.address, each.channel): each for each in records}


def consents_of(person: Person) -> QuerySet[Consent]:
    """For staff: the answers of the person's addresses, and of those in their orders' answers."""
    from_orders = records_of_orders(person.orders).values("address")
    return Consent.objects.filter(Q(address__in=_addresses(person)) | Q(address__in=from_orders))


def history_of(consents: Iterable[Consent]) -> QuerySet[ConsentRecord]:
    """Return every answer for the addresses of `consents`, newest first."""
    return ConsentRecord.objects.filter(address__in={each.address for each in consents}).reverse()


def subscriptions_of(customer: Customer) -> list[Consent]:
    """Return what the account's holder may see.

    Of an address that was only typed into an order, that is the holder's own last answer. The
    current one may be another person's.
    """
    person = _as_shopper(customer)
    typed = latest_answers(records_of_orders(person.orders))
    own_email = (customer.email, Consent.Channel.EMAIL.value)
    answers = {own_email: Consent(address=customer.email, channel=own_email[1], is_granted=False)}
    answers = answers if customer.email else {}
    answers |= {key: record.as_consent() for key, record in typed.items()}
    for consent in Consent.objects.filter(address__in=_addresses(person)):
        answers[consent.address, consent.channel] = consent
    return list(answers.values())


def subscribe_account(customer: Customer, place: Place) -> None:
    """Record consent for the account's own email. Agreeing twice changes nothing."""
    with transaction.atomic():
        lock(CONTACTS_LOCK)
        is_erased = not Customer.objects.filter(pk=customer.pk).exists()
        current = Consent.objects.filter(address=customer.email, is_granted=True)
        # A consent that was imported or typed into an order is worth confirming.
        last = ConsentRecord.objects.filter(address=customer.email).last()
        is_confirmed = last and last.place in (Place.SIGN_UP, Place.ACCOUNT) and current.exists()
        if customer.email and not is_erased and not is_confirmed:
            keys = keys_of(customer.email)
            save_answers(keys, place, is_granted=True, wording=str(EMAIL_WORDING))
            log.record(Action.CONSENT_GIVEN, customer)


def unsubscribe_account(customer: Customer, channel: str, address: str = "") -> None:
    """Withdraw on one channel: for one of the account's addresses, or else for all of them."""
    with transaction.atomic():
        lock(CONTACTS_LOCK)
        typed = latest_answers(records_of_orders(account_holder(customer).orders))
        for answer in subscriptions_of(customer):
            key = (answer.address, answer.channel)
            if answer.is_granted and answer.channel == channel and address in ("", answer.address):
                number = typed[key].order_number if key in typed else None
                save_answers([key], Place.ACCOUNT, is_granted=False, order_number=number)
                log.record(Action.CONSENT_WITHDRAWN, customer)


def withdraw_as_staff(person: Person, channel: str, address: str = "") -> None:
    """Record a refusal, which no import replaces. Withdrawing twice changes nothing."""
    with transaction.atomic():
        lock(CONTACTS_LOCK)
        keys = [
            (each.address, each.channel)
            for each in consents_of(person).filter(is_granted=True)
            if each.channel == channel and address in ("", each.address)
        ]
        if keys:
            save_answers(keys, Place.BACK_OFFICE, is_granted=False)
            log.record(Action.CONSENT_WITHDRAWN, log.Subject("customer", person.key))


def not_yet_withdrawn(keys: Collection[Key]) -> set[Key]:
    """Leave out the keys that have a refusal which no import can replace."""
    withdrawn = Consent.objects.filter(
        address__in={address for address, _channel in keys},
        is_granted=False,
        source__in=_GIVEN_HERE,
    )
    return set(keys) - set(withdrawn.values_list("address", "channel"))


def save_answers(
    keys: Iterable[Key],
    place: Place,
    *,
    is_granted: bool,
    wording: str = "",
    order_number: int | None = None,
) -> None:
    """Store an answer that is given now. The caller holds `CONTACTS_LOCK`, at least shared."""
    now = timezone.now()
    records = [
        ConsentRecord(
            address=address,
            channel=channel,
            is_granted=is_granted,
            source=Source.STAFF if place == Place.BACK_OFFICE else Source.CUSTOMER,
            place=place,
            wording=wording,
            order_number=order_number,
            answered_at=now,
            recorded_at=now,
        )
        for address, channel in sorted(keys)  # so that two orders lock the rows in one order
    ]
    # These rows' locks come first, so that the history's order is that of the commits.
    _make_current(records)
    insert(records)


def forget_answers(addresses: Collection[str], order_numbers: Collection[int]) -> None:
    """Erase the answers of `addresses`, and those that these orders gave for any other address.

    Such an address may be another person's. Its other answers stay, and so does any withdrawal
    that cancels one of them.
    """
    from_orders = ConsentRecord.objects.filter(order_number__in=order_numbers)
    typed = set(from_orders.values_list("address", flat=True))
    from_orders.filter(is_granted=True).delete()
    from_orders.update(order_number=None)
    others = ConsentRecord.objects.filter(address__in=typed).exclude(address__in=addresses)
    telling = others.filter(Q(is_granted=True) | Q(place=Place.IMPORT))
    shared = set(telling.values_list("address", flat=True))
    ConsentRecord.objects.filter(address__in={*addresses, *typed} - shared).delete()
    Consent.objects.filter(address__in={*addresses, *typed}).delete()
    _make_current(list(latest_answers(others).values()))


def _make_current(records: Sequence[ConsentRecord]) -> None:
    key = ["address", "channel"]
    Consent.objects.bulk_create(
        [record.as_consent() for record in records],
        update_conflicts=True,
        unique_fields=key,
        update_fields=[name for name in ANSWER_FIELDS if name not in key],
    )


def _addresses(person: Person) -> list[str]:
    """The person's email, and the phone that the shop knows as theirs."""
    # An account's `phone` is that of its last delivery, which may be anyone's.
    phone = person.contact.phone if person.contact else "" if person.account else person.phone
    return [person.email.lower(), phone, person.account.phone if person.account else ""]


def _as_shopper(customer: Customer) -> Person:
    """The account's holder, without a contact that only a typed phone ties to them."""
    person = account_holder(customer)
    is_doubtful = person.contact and person.contact.is_linked_by_phone
    return replace(person, contact=None) if is_doubtful else person
