"""Limits on unconfirmed orders, which stop a script or a fake buyer from tying up the stock.

An IP address's allowance is a share of the whole shop's stock, never of one item's, so anyone can
buy an item's last units. Large orders may fill only half of it, which leaves room for ordinary
shoppers behind the same mobile carrier's address.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.infra.database.locks import lock_all
from dallah.infra.rate_limit import RateLimit
from dallah.infra.settings import settings
from dallah.shop.catalog.quantity_limits import QuantityLimit
from dallah.shop.checkout.choices import PaymentUnavailable
from dallah.shop.checkout.holds import ClientHashes
from dallah.shop.checkout.queries import HeldUnits, buyer_history, is_blocked, units_on_sale
from dallah.shop.payments.methods import Method
from dallah.shop.pricing.quote import Quote
from dallah.shop.refusal import Conflict
from dallah.shop.store.models import Store

MAX_UNCONFIRMED = 5  # for one phone
UNCONFIRMED_FOR = timedelta(days=7)  # older ones no longer count against the buyer
ORDERS_BY_ADDRESS = RateLimit("orders", 60, seconds=3600, network_count=600)

STOCK_PER_HELD_UNIT = 20  # an address may hold a twentieth of the stock
SMALL_ORDER = 10  # units
NETWORK_ALLOWANCES = 3  # how many addresses' allowances an IPv6 network has
# The next two grow in step with `Store.max_quantity`, once the merchant raises it above this.
USUAL_MAX_QUANTITY = 20
LEAST_ALLOWANCE = 200  # units, however small the shop
# An item with a nominal stock of 99,999 must not inflate the allowance for all other items.
MOST_COUNTED_OF_AN_ITEM = 1000

NO_CASH_FOR_PHONE = gettext_lazy("Cash on delivery is not available for this phone number.")


class TooManyOrders(Conflict):
    code = "too_many_orders"


def check_buyer(phone: str, client: ClientHashes, method: Method, now: datetime) -> list[HeldUnits]:
    """Refuse a blocked or capped phone, and return the holds of the client's network.

    Other checkouts of this phone or network then wait until the transaction ends.
    """
    if not settings().rate_limits:
        _check_not_blocked(method.kind == "cod" and is_blocked(phone))
        return []
    lock_all(f"phone:{phone}", f"network:{client.network}")
    history = buyer_history(phone, client.network, since=now - UNCONFIRMED_FOR)
    _check_not_blocked(method.kind == "cod" and history.is_blocked)
    if history.unconfirmed_orders >= MAX_UNCONFIRMED:
        raise TooManyOrders(
            _(
                "This phone number has several orders waiting to be confirmed. "
                "You can order again once the shop has confirmed them."
            )
        )
    return history.holds


def check_held_stock(
    priced: Quote, client: ClientHashes, earlier: Sequence[HeldUnits], store: Store
) -> None:
    """Refuse an order that takes its address over its allowance of held stock.

    Call it after the order has taken its stock. `earlier` is what `check_buyer` returned.
    """
    units = sum(line.quantity for line in priced.lines if line.item.stock_id is not None)
    if not units or not settings().rate_limits:
        return
    of_address = [hold.units for hold in earlier if hold.address_hash == client.address]
    of_network = [hold.units for hold in earlier]
    needed = max(
        _allowance_needed(units, of_address),
        _allowance_needed(units, of_network) // NETWORK_ALLOWANCES,
    )
    most_in_a_line = max(store.max_quantity, USUAL_MAX_QUANTITY)
    allowance = LEAST_ALLOWANCE * most_in_a_line // USUAL_MAX_QUANTITY
    if needed > allowance:  # only then is the stock worth adding up
        on_sale = units_on_sale(
            enough=needed * STOCK_PER_HELD_UNIT,
            most_of_an_item=MOST_COUNTED_OF_AN_ITEM * most_in_a_line // USUAL_MAX_QUANTITY,
        )
        allowance = max(allowance, (on_sale + units + sum(of_network)) // STOCK_PER_HELD_UNIT)
    if _allowance_needed(units, []) > allowance:
        raise QuantityLimit(
            _("One order can have up to %(most)s pieces in all. For more, contact the shop.")
            % {"most": allowance // 2},
            field="lines",
        )
    if needed > allowance:
        raise TooManyOrders(
            _(
                "Many orders from your network are waiting to be confirmed. "
                "Order fewer pieces, try again later, or contact the shop."
            )
        )


def _allowance_needed(units: int, earlier: Sequence[int]) -> int:
    """Return the smallest allowance that fits an order of `units` and the `earlier` holds."""
    needed = units + sum(earlier)
    if units > SMALL_ORDER:
        in_large_orders = units + sum(each for each in earlier if each > SMALL_ORDER)
        return max(needed, 2 * in_large_orders)
    return needed


def _check_not_blocked(blocked: bool) -> None:
    if blocked:
        raise PaymentUnavailable(str(NO_CASH_FOR_PHONE), field="payment")
