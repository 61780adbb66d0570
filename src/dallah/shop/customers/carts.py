"""Keeps one cart per account, shared by all its devices, and finds a person's other carts."""

from collections.abc import Callable, Collection, Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from dallah.shop.cart.changes import add_to_cart, hold_coupon, new_cart, top_up_cart
from dallah.shop.cart.drafts import draft_of
from dallah.shop.cart.models import Cart, lines_as_json
from dallah.shop.catalog.chosen_addons import AddonRequest
from dallah.shop.catalog.line_items import LineItem
from dallah.shop.catalog.models import Variant
from dallah.shop.catalog.quantity_limits import MAX_LINES
from dallah.shop.customers.addresses import PLACE_FIELDS
from dallah.shop.customers.models import Customer
from dallah.shop.geography.countries import countries
from dallah.shop.geography.phones import may_be_among, parse_phone
from dallah.shop.refusal import BadInput, Refusal
from dallah.shop.store.models import Store, current_store
from dallah.shop.text import one_line


def merge_carts(customer: Customer, guest_token: str) -> Cart | None:
    """Move this device's cart into the account's. An item in both keeps its larger quantity."""
    with transaction.atomic():
        held = Customer.objects.select_for_update().get(pk=customer.pk)
        carts = Cart.objects.select_for_update().order_by("pk")
        found = {cart.token: cart for cart in carts.filter(pk__in=[held.cart_token, guest_token])}
        own, guest = found.get(held.cart_token), found.get(guest_token)
        if guest is None:
            return own
        if own is None:  # under a new token, since no browser may know an account's
            own = new_cart()
            Customer.objects.filter(pk=held.pk).update(cart_token=own.token)
        lines = {line.key: line for line in guest.read_lines()}
        for line in own.read_lines():
            kept = lines.get(line.key, line)
            lines[line.key] = kept._replace(quantity=max(kept.quantity, line.quantity))
        own.lines, own.updated_at = lines_as_json(lines.values())[:MAX_LINES], timezone.now()
        own.names, own.coupon = own.names | guest.names, guest.coupon or own.coupon
        if typed := _filled_in(draft_of(guest)):
            own.draft, own.drafted_at = typed, guest.drafted_at
        own.save()
        guest.delete()
    return own


def _filled_in(draft: dict[str, str]) -> dict[str, str]:
    """Drop what a guest left empty, so that the account's details can fill it in."""
    typed = {name: text for name, text in draft.items() if text}
    if typed.keys().isdisjoint(PLACE_FIELDS):
        return {name: typed[name] for name in typed.keys() - {"country_code", "shipping"}}
    return typed


def carts_drafted_with(phones: Collection[str], emails: Collection[str] = ()) -> QuerySet[Cart]:
    """Find the carts whose unsent checkout has one of these phones or emails."""
    home = current_store().country

    def matches(draft: dict[str, str]) -> bool:
        if (email := one_line(draft.get("email", "")).lower()) and email in emails:
            return True
        if not may_be_among(draft.get("phone", ""), phones):
            return False
        try:
            country = countries().get(draft.get("country_code", ""), home)
            return parse_phone(draft.get("phone", ""), country) in phones
        except BadInput:
            return False

    drafts = Cart.objects.filter(drafted_at__isnull=False).values_list("pk", "draft")
    return Cart.objects.filter(pk__in=[token for token, draft in drafts if matches(draft)])


def add_to_own_cart(
    customer: Customer,
    variant: Variant,
    quantity: int,
    store: Store,
    attempt: str = "",
    *,
    addons: Sequence[AddonRequest] = (),
) -> Cart:
    return _change_own_cart(
        customer, lambda token: add_to_cart(token, variant, quantity, store, attempt, addons=addons)
    )


def top_up_for(
    customer: Customer | None, token: str, items: Sequence[LineItem], store: Store, *, client: str
) -> tuple[Cart, dict[int, Refusal]]:
    """Call `top_up_cart` on the customer's cart, or else on the guest's that `token` names."""
    if customer is None:
        return top_up_cart(token, items, store, client=client)
    with transaction.atomic():
        account = Customer.objects.filter(pk=customer.pk)
        own = account.select_for_update().values_list("cart_token", flat=True).first()
        cart, refusals = top_up_cart(own or "", items, store)
        if cart.lines:
            account.update(cart_token=cart.token)
    return cart, refusals


def hold_own_coupon(customer: Customer, code: str) -> Cart:
    return _change_own_cart(customer, lambda token: hold_coupon(token, code))


def _change_own_cart(customer: Customer, change: Callable[[str], Cart]) -> Cart:
    with transaction.atomic():
        account = Customer.objects.filter(pk=customer.pk)
        token = account.select_for_update().values_list("cart_token", flat=True).first()
        cart = change(token or "")
        if cart.token != token:
            account.update(cart_token=cart.token)
    return cart
