"""Who listens, in plain SQL, since every order asks."""

from dallah.infra.database.reading import Columns, rows
from dallah.shop.webhooks.models import Endpoint

_ENDPOINT = Columns(Endpoint, "endpoint")


def enabled_endpoints() -> list[Endpoint]:
    sql = f"SELECT {_ENDPOINT.sql} FROM webhooks_endpoint endpoint WHERE enabled"  # noqa: S608
    return [_ENDPOINT.of(row) for row in rows(sql, often=True)]
