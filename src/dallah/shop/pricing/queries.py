"""Shipping rates, in plain SQL."""

# ruff: noqa: S608 (only column names go into the statement)

from dallah.infra.database.reading import Columns, rows
from dallah.shop.pricing.models import ShippingRate

RATE = Columns(ShippingRate, "rate")


def active_rates() -> list[ShippingRate]:
    sql = f"SELECT {RATE.sql} FROM pricing_shippingrate rate WHERE is_active ORDER BY position, id"
    return [RATE.of(row) for row in rows(sql, often=True)]
