"""The ways to pay, in plain SQL, for an order's page."""

from dallah.infra.database.reading import Columns, rows
from dallah.shop.payments.models import Option

_OPTION = Columns(Option, "pay")


def enabled_options() -> list[Option]:
    sql = f"SELECT {_OPTION.sql} FROM payments_option pay WHERE enabled"  # noqa: S608
    return [_OPTION.of(row) for row in rows(sql, often=True)]
