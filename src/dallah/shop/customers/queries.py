"""Lookups of a thousand addresses at once, which the ORM takes longer to compile than to run."""

# ruff: noqa: S608 (only the names of columns go into the statements)

from datetime import datetime

from dallah.infra.database.rows import db_value
from dallah.infra.database.sql import among, fetch_all, listed
from dallah.infra.uuid7 import first_uuid7
from dallah.shop.customers.models import PastOrder


def ordering_since(column: str, addresses: set[str], since: datetime) -> set[str]:
    """Return those of these phones or emails that have ordered since, here or in the old shop."""
    if not (addresses := addresses - {""}):
        return set()
    address, given = {"phone": "phone", "email": "lower(email)"}[column], listed(addresses)
    here = f"SELECT {address} FROM orders_order WHERE {among(address)} AND id >= %s"
    past = f"SELECT {column} FROM customers_pastorder WHERE {among(column)} AND placed_at >= %s"
    rows = fetch_all(here, [given, first_uuid7(since).hex])
    rows += fetch_all(past, [given, db_value(PastOrder, "placed_at", since)])
    return {found for (found,) in rows}
