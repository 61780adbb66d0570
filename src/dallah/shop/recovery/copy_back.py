"""Copies orders back from another copy of the database, while the shop keeps selling."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import IntegrityError, connection, transaction
from django.db.models import Sum

from dallah.infra.errors import reason_of
from dallah.infra.pagecache.purge import purge
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.catalog.listing_data import refresh_after_commit
from dallah.shop.catalog.models import StockItem, StockMove, Variant
from dallah.shop.catalog.queries import lock_stock
from dallah.shop.catalog.surrogate_keys import IN_STOCK, product_key
from dallah.shop.customers.models import Customer
from dallah.shop.invoices.models import InvoiceNumber
from dallah.shop.invoices.numbers import SET_ASIDE, set_numbers_aside
from dallah.shop.invoices.zatca.copies import copy_documents
from dallah.shop.orders.models import Order, OrderKey, OrderLine
from dallah.shop.orders.tables import order_tables
from dallah.shop.payments.models import Reference
from dallah.shop.pricing.models import Coupon, Redemption
from dallah.shop.recovery.differences import Difference, Kind, differences

_COUNT_PAST = """
SELECT setval(name, %(id)s) FROM pg_get_serial_sequence('orders_orderkey', 'id') AS name
WHERE coalesce(pg_sequence_last_value(name::regclass), 0) < %(id)s
"""


class CopyConflict(Exception):
    """An order cannot be copied. The message completes "Order 1001 was left, since …"."""


def claim_key(order_id: UUID, source: str) -> None:
    if OrderKey.objects.filter(order_id=order_id).exists():
        return
    key = OrderKey.objects.using(source).filter(order_id=order_id).first()
    if key is None:
        raise CopyConflict("it has lost its number there too")
    if again := OrderKey.objects.filter(idempotency_key=key.idempotency_key).first():
        raise CopyConflict(f"its buyer sent it again, and it is order {again.number} here")
    if OrderKey.objects.filter(pk=key.pk).exists():
        raise CopyConflict("another order has its number here")
    if connection.vendor == "postgresql":  # or a later order would be given this number too
        with connection.cursor() as cursor:
            cursor.execute(_COUNT_PAST, {"id": key.pk})
    key.save(using="default", force_insert=True)


def claim_numbers(order_id: UUID, source: str) -> None:
    """Reserve the numbers of the order's invoice and credit notes."""
    theirs = InvoiceNumber.objects.using(source).filter(order_id=order_id)
    for number in theirs.order_by("number").values_list("number", flat=True):
        if (beyond := number - set_numbers_aside(0).start + 1) > 0:
            set_numbers_aside(beyond)
        InvoiceNumber.objects.get_or_create(number=number, defaults={"order_id": order_id})
        free = InvoiceNumber.objects.filter(number=number, order_id__in=[SET_ASIDE, order_id])
        if not free.update(order_id=order_id):
            raise CopyConflict(f"another document has its invoice number, {number}, here")


def claim_references_and_coupon(order_id: UUID, source: str) -> None:
    """Copy the order's gateway references and its coupon redemption."""
    for theirs in Reference.objects.using(source).filter(order_id=order_id):
        Reference.objects.get_or_create(
            gateway=theirs.gateway,
            reference=theirs.reference,
            defaults={"order_id": order_id, "attempt_id": theirs.attempt_id},
        )
    uses = Redemption.objects.filter(order_id=order_id)
    used = uses.using(source).select_related("coupon").first()
    if used and uses.exists():
        return
    # Cancelling an order gives its coupon's use back.
    ours = uses.select_related("coupon").first()
    code = use.coupon.code if (use := used or ours) else None
    if coupon := code and Coupon.objects.select_for_update().filter(code=code).first():
        uses.delete()
        if used:
            Redemption.objects.create(coupon=coupon, order_id=order_id, customer=used.customer)
        coupon.uses = coupon.redemption_set.count()
        coupon.save(update_fields=["uses"])


@dataclass
class CopyBackResult:
    """What was copied, updated or skipped. Orders are identified by number."""

    copied: list[int] = field(default_factory=list)
    updated: list[int] = field(default_factory=list)
    left: list[tuple[int, str]] = field(default_factory=list)  # and why
    short: list[tuple[int, str, int]] = field(default_factory=list)  # a SKU, and the units it lacks


def copy_back(source: str, *, dry_run: bool) -> CopyBackResult:
    """Copy each differing order in its own transaction. It deletes no order and sends no mail."""
    outcome = CopyBackResult()
    for each in differences(source):
        try:
            with transaction.atomic():
                short = _copy(each, source)
                transaction.set_rollback(dry_run)
        except CopyConflict as clash:
            outcome.left.append((each.number, str(clash)))
        except IntegrityError as error:
            outcome.left.append((each.number, f"its rows do not fit here ({reason_of(error)})"))
        else:
            (outcome.copied if each.kind == Kind.MISSING else outcome.updated).append(each.number)
            outcome.short += [(each.number, sku, units) for sku, units in short]
    return outcome


def _copy(difference: Difference, source: str) -> list[tuple[str, int]]:
    """Copy one order, taking locks in the same order as a checkout does."""
    pk = difference.id
    here = Order.objects.select_for_update().filter(pk=pk).first()
    if difference.kind == Kind.FORKED or (here.version if here else 0) != difference.version:
        raise CopyConflict("it has been changed both here and there")
    order = Order.objects.using(source).get(pk=pk)
    if here and order.phone and not here.phone:
        raise CopyConflict("its buyer has been erased here")
    order.customer_id = here.customer_id if here else _customer_of(order, source)
    order.summed_as = None  # the sums that had it are those of the other database
    claim_key(pk, source)
    claim_references_and_coupon(pk, source)
    short = copy_moves(pk, source)
    claim_numbers(pk, source)
    OrderLine.objects.filter(order_id=pk).delete()  # an edit replaces them
    for table in order_tables():
        theirs: Any = table.model._base_manager.using(source).filter(**{table.column: pk})
        for row in [order] if table.model is Order else theirs:
            row.save(using="default")
    copy_documents(pk, source)
    log.record(Action.ORDER_COPIED_BACK, order, actor=log.COMMAND_LINE)
    return short


def _customer_of(order: Order, source: str) -> int | None:
    """Return the order's customer id if it is the same person in both databases, else None."""
    account = Customer.objects.filter(pk=order.customer_id or 0).values_list("email", "phone")
    return order.customer_id if list(account) == list(account.using(source)) != [] else None


ACTOR = "dallah copy-back"
_FIELDS = ("item_id", "delta", "reason", "actor", "created_at")


def copy_moves(order_id: UUID, source: str) -> list[tuple[str, int]]:
    """Copy the missing movements. Returns each SKU that is now oversold, and by how many units."""
    moves = StockMove.objects.filter(order_id=order_id).order_by("pk").values_list(*_FIELDS)
    missing = list((Counter(moves.using(source)) - Counter(moves)).elements())
    items = {move[0] for move in missing}
    if not items:
        return []
    if len(lock_stock(items)) < len(items):
        raise CopyConflict("it has a product that was added only there")
    StockMove.objects.bulk_create(
        StockMove(order_id=order_id, **dict(zip(_FIELDS, move, strict=True))) for move in missing
    )
    short = []
    for item in StockItem.objects.filter(pk__in=items):
        # From the ledger, since a mistake that deleted its lines left the quantity as it was.
        left = item.moves.aggregate(left=Sum("delta"))["left"]
        if left < 0:
            item.moves.create(delta=-left, reason=StockMove.Reason.ADJUSTMENT, actor=ACTOR)
            skus = Variant.objects.filter(stock=item).values_list("sku", flat=True)
            short.append((", ".join(skus) or f"item {item.pk}", -left))
        item.quantity = max(left, 0)
        item.save(update_fields=["quantity"])
        purge([product_key(item.product_id), IN_STOCK])
        refresh_after_commit([item.product_id])
    return short
