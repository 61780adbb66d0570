"""Erases a person's data. Their orders are anonymised, so that sales and tax still add up."""

import secrets
from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from dallah.infra.database.locks import lock
from dallah.infra.events.models import Unsent
from dallah.infra.mail.sending import delete_mail_files
from dallah.infra.outbox.models import Job
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.cart.drafts import forget_drafts
from dallah.shop.cart.models import Cart
from dallah.shop.cash.settlement import FROM_SHEET
from dallah.shop.customers.carts import carts_drafted_with
from dallah.shop.customers.consent import forget_answers
from dallah.shop.customers.contacts import CONTACTS_LOCK, remember_erased
from dallah.shop.customers.models import AccountLink, Contact, Customer, PastOrder, SignInCode
from dallah.shop.customers.people import Person
from dallah.shop.customers.phones import contacts_with, orders_with, past_orders_with, phones_of
from dallah.shop.exports.files import delete_exports
from dallah.shop.exports.models import ExportFile
from dallah.shop.import_export.jobs import delete_uploads
from dallah.shop.messaging.models import Message
from dallah.shop.order_batches.models import ItemResult, OrderBatch
from dallah.shop.orders.models import (
    CLOSED,
    BlockedPhone,
    Credit,
    Order,
    OrderEvent,
    OrderKey,
    OrderLine,
    Status,
)
from dallah.shop.orders.notifications import NEWS_JOBS
from dallah.shop.orders.status import lock_order
from dallah.shop.payments.gateways import through_gateway
from dallah.shop.payments.models import Attempt, Notice, Payment, Reference, Refund
from dallah.shop.pricing.models import Redemption
from dallah.shop.refusal import Conflict
from dallah.shop.reminders.models import reminders_to
from dallah.shop.reports.summing import sum_again
from dallah.shop.reviews.moderation import forget_reviews
from dallah.shop.shipments.models import Shipment
from dallah.shop.transfer.models import HOLDS_PEOPLE, Import
from dallah.shop.webhooks.models import Delivery

_PERSONAL = (
    *("name", "phone", "email", "city", "district", "line1", "short_address", "note"),
    *("tracking_number", "tracking_link"),  # a carrier's page would give the address back
)
PERSONAL_IN_PAST_ORDERS = (
    *("name", "email", "phone", "address", "billing_address", "note", "tracking_number"),
)


class OrderStillOpen(Conflict):
    code = "order_still_open"


def erase(person: Person, *, spared_phones: Collection[str] = ()) -> None:
    """Erase the person and the guest orders of their phones, except those of `spared_phones`."""
    with transaction.atomic():
        lock(CONTACTS_LOCK)
        account = person.account and (
            Customer.objects.select_for_update().filter(pk=person.account.pk).first()
        )
        phones = phones_of(person).difference(spared_phones)
        found = orders_with(person, phones).values_list("pk", flat=True)
        orders = [lock_order(pk) for pk in sorted(found)]
        _check_finished(orders)
        emails = {person.email.lower(), *(order.email.lower() for order in orders)} - {""}
        links = AccountLink.objects.filter(email__in=emails)
        ids = [str(each.pk) for each in (*orders, *links)]
        own_phones = {*phones, account.phone} if account else phones
        reminders = reminders_to({*emails, *own_phones}, ids)
        ids += reminders.values_list("token", flat=True)  # which name their jobs and messages
        # The error of a message's job may quote the address or phone that it could not reach.
        messages = Q(task__contains=".mail_") | Q(task__in=NEWS_JOBS)
        Job.objects.filter(messages, args__0__in=ids).delete()
        links.delete()
        Message.objects.filter(Q(subject__in=ids) | Q(subject="", phone__in=own_phones)).delete()
        SignInCode.objects.filter(phone__in=own_phones).delete()
        BlockedPhone.objects.filter(phone__in=phones).delete()
        forget_reviews([order.pk for order in orders])
        _forget_orders(orders)
        _forget_payments(orders)
        forget_answers(_forget_history(person, phones), [order.number for order in orders])
        forget_drafts(carts_drafted_with(phones, emails))
        reminders.delete()  # after the drafts, from which one could be planned again
        if account:
            Cart.objects.filter(token=account.cart_token).delete()
            account.delete()
        sum_again([order.pk for order in orders])  # the sums have their phone and email too
        log.record(Action.CUSTOMER_ERASED, log.Subject("customer"))
    delete_mail_files(keys=[f"order-{order.pk}-" for order in orders], to=emails, among="link-")
    # Any file of customers or orders may name them. A running import skips them from now on.
    delete_uploads(Import.objects.filter(HOLDS_PEOPLE).exclude(state=Import.State.RUNNING))
    delete_exports(ExportFile.objects.all())


def _check_finished(orders: list[Order]) -> None:
    refunding = Refund.objects.filter(state=Refund.State.PENDING)
    for order in orders:
        ended = order.status in (Status.DELIVERED, *CLOSED) and not order.return_state
        if not ended or order.outstanding or order.owed or refunding.filter(order=order).exists():
            raise OrderStillOpen(
                _("Order %(number)s is still open. Finish it and settle its money, or cancel it.")
                % {"number": order.number}
            )


def _forget_orders(orders: list[Order]) -> None:
    ids = [order.pk for order in orders]
    Delivery.objects.filter(subject__in=[str(pk) for pk in ids]).delete()
    Unsent.objects.filter(subject__in=[str(pk) for pk in ids]).delete()
    # A courier's sheet has their tracking numbers. One that is being recorded is left to finish.
    naming = OrderBatch.objects.filter(
        pk__in=ItemResult.objects.filter(order_id__in=ids).values("batch_id")
    )
    naming.exclude(state=OrderBatch.State.RUNNING).delete()
    OrderEvent.objects.filter(order__in=ids).update(text="")
    Credit.objects.filter(order__in=ids).update(reason="")  # a credit note has its own copy
    Shipment.objects.filter(order__in=ids).update(
        reference="", number="", fingerprint="", detail="", label=None, label_url="", check_at=None
    )
    for line in OrderLine.objects.filter(order__in=ids).exclude(addons=[]):
        line.addons = [each | {"text": ""} for each in line.addons]
        line.save(update_fields=["addons"])
    # This and the request's digest could confirm a guess at the details.
    Redemption.objects.filter(order_id__in=ids).update(customer="")
    for pk in ids:
        # A key that stayed would match a repeat, whose digest then would not.
        OrderKey.objects.filter(order_id=pk).update(
            request_digest="", idempotency_key=secrets.token_hex(32)
        )
        Order.objects.filter(pk=pk).update(
            customer_id=None,
            business=None,  # a sole trader's names a person
            source_details=None,  # a click id is one person's; the source's name stays
            address_hash=None,
            network_hash=None,
            secret=secrets.token_hex(16),
            **dict.fromkeys(_PERSONAL, ""),
        )


def _forget_history(person: Person, phones: set[str]) -> set[str]:
    """Erase what came from the old shop, and keep later imports from bringing it back.

    Returns the emails and phones that were this person's and nobody else's.
    """
    contacts, orders = contacts_with(person, phones), past_orders_with(person, phones)
    emails = {person.email.lower(), *contacts.values_list("email", flat=True)} - {""}
    # A guest may have typed the email of someone's account, and a phone may be an account's too.
    accounts = Customer.objects.exclude(pk=person.account.pk if person.account else 0)
    accounts = accounts.exclude(email="")
    emails -= set(accounts.filter(email__in=emails).values_list("email", flat=True))
    contacts |= Contact.objects.filter(email__in=emails)
    orders |= PastOrder.objects.filter(email__in=emails)
    in_accounts = Exists(accounts.filter(email=OuterRef("email")))
    contacts, orders = contacts.exclude(in_accounts), orders.exclude(in_accounts)
    addresses = {*emails, *phones, *contacts.values_list("phone", flat=True)}
    orders.update(is_erased=True, **dict.fromkeys(PERSONAL_IN_PAST_ORDERS, ""))
    contacts.delete()
    still_held = Contact.objects.filter(phone__in=addresses).values_list("phone", flat=True)
    addresses -= set(still_held)
    remember_erased(emails | phones & addresses)
    return addresses


def _forget_payments(orders: list[Order]) -> None:
    """Anonymise payments. Gateway ids stay, because a later refund or dispute refers to them."""
    ids = [order.pk for order in orders]
    noted = Payment.objects.filter(order__in=ids).exclude(through_gateway("method"))
    noted.exclude(reference=FROM_SHEET).update(reference="")
    Attempt.objects.filter(order__in=ids).update(url="")  # the gateway's page may show the buyer
    # The error of a job may quote a gateway's reply.
    references = Reference.objects.filter(order_id__in=ids).values("reference")
    notices = list(Notice.objects.filter(reference__in=references).values_list("pk", flat=True))
    about_notices = Q(task__endswith=".settle_notice", args__0__in=notices)
    failed = Job.objects.exclude(error="")
    failed.filter(Q(args__0__in=[str(pk) for pk in ids]) | about_notices).update(error="")
