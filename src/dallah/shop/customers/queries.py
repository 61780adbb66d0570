"""Lookups of a thousand addresses at once, which the ORM takes longer to compile than to run."""

# ruff: noqa: S608 (only the names of columns go into the statements)

from collections.abc import Iterable
from uuid import UUID

from dallah.infra.database.sql import among, fetch_all, listed


def ordering_since(column: str, addresses: Iterable[str], first_id: UUID) -> set[str]:
    """Return those of these phones, or emails in lower case, that have an order from that id on."""
    address = {"phone": "phone", "email": "lower(email)"}[column]
    sql = f"SELECT {address} FROM orders_order WHERE {among(address)} AND id >= %s"
    return {found for (found,) in fetch_all(sql, [listed(addresses), first_id.hex])}
