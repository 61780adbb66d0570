"""Tracks unpaid, unconfirmed orders ("holds") by the IP address that placed them.

An order is a hold until it has a payment, or staff confirm or cancel it. The buyer's own
confirmation does not end the hold, since a script can press that button too.

An order never stores the IP address itself. It stores keyed hashes of the address and of its
network, which `forget_addresses` erases soon after the hold ends.
"""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django_tasks import task

from dallah.infra.database.batches import in_batches
from dallah.infra.rate_limit import network_key
from dallah.shop.checkout.queries import IS_HOLD
from dallah.shop.orders.models import Order

HASH_LIFE = timedelta(days=30)  # even if the order is still waiting

_IS_HOLD = RawSQL(IS_HOLD, [], output_field=BooleanField())  # noqa: S611


class ClientHashes(NamedTuple):
    """Hashes of an IP address and its network: equal for IPv4, None for an order staff enter."""

    address: str | None = None
    network: str | None = None


def hash_client(client: str) -> ClientHashes:
    """Hash a client's address and network. `client` comes from `address_key`."""
    address, network = _keyed_hash(client), network_key(client)
    return ClientHashes(address, address if network == client else _keyed_hash(network))


def _keyed_hash(key: str) -> str:
    return salted_hmac("order-address", key, algorithm="sha256").hexdigest()[:32]


def holding_orders() -> QuerySet[Order]:
    return Order.objects.filter(_IS_HOLD, network_hash__isnull=False)


@task()
def forget_addresses() -> None:
    still_needed = holding_orders().filter(created_at__gt=timezone.now() - HASH_LIFE)
    # This is read first, so that an order placed between the two queries keeps its hashes.
    hashed = set(Order.objects.filter(network_hash__isnull=False).values_list("pk", flat=True))
    in_batches(sorted(hashed - set(still_needed.values_list("pk", flat=True))), _erase_hashes)


def _erase_hashes(order_ids: Sequence[UUID]) -> None:
    for order_id in order_ids:  # an order is locked only by its id
        Order.objects.filter(pk=order_id).update(address_hash=None, network_hash=None)
