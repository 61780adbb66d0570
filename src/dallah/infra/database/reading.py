"""Models from plain SQL, for pages. The ORM takes far longer to write a query than it runs."""

import json
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import DateTimeField, JSONField, Model
from django.db.models.base import ModelState

from dallah.infra.database.replicas import read_alias

M = TypeVar("M", bound=Model)


def rows(sql: str, parameters: Sequence[Any] = (), *, often: bool = False) -> list[Any]:
    """PostgreSQL keeps the plan of a statement that is run `often`, unless a pooler is between."""
    database: Any = connections[read_alias()]
    keeps_plans = often and database.vendor == "postgresql"
    with database.cursor_for_repeats() if keeps_plans else database.cursor() as cursor:
        cursor.execute(sql, parameters)
        # `description` would build an object for each column.
        has_rows = cursor.cursor.rownumber is not None if keeps_plans else cursor.description
        return cursor.fetchall() if has_rows else []


def json_rows(columns: str) -> str:
    """An aggregate that gives the rows as JSON text, for a subquery. Their order is not kept."""
    if connection.vendor == "sqlite":
        return f"json_group_array(json_array({columns}))"
    return f"coalesce(json_agg(json_build_array({columns}))::text, '[]')"


def moment_of(value: datetime | str) -> datetime:
    """SQLite keeps no zone, and means UTC."""
    moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


class Columns(Generic[M]):
    """A model's part of a SELECT, for fields that are numbers, text, JSON and times.

    `table` is its name in the query, and `after` the part before it. Fields that it is
    `without` are deferred.
    """

    def __init__(
        self,
        model: type[M],
        table: str,
        *,
        after: "Columns[Any] | None" = None,
        without: Collection[str] = (),
    ) -> None:
        fields = [each for each in model._meta.concrete_fields if each.name not in without]
        self._model, self._names = model, [each.attname for each in fields]
        self._json = [each.attname for each in fields if isinstance(each, JSONField)]
        self._times = [each.attname for each in fields if isinstance(each, DateTimeField)]
        self._start: int = after._start + len(after._names) if after else 0
        self._key_at = self._start + self._names.index(model._meta.pk.attname)
        own = ", ".join(f'{table}."{each.column}"' for each in fields)
        self.sql: str = f"{after.sql}, {own}" if after else own  # with the parts before it

    def of(self, row: Sequence[Any], **related: Model | None) -> M:
        values = dict(zip(self._names, row[self._start :], strict=False))
        for name in self._json:
            if isinstance(text := values[name], str):  # inside other JSON, it is already read
                values[name] = [] if text == "[]" else json.loads(text)
        for name in self._times:
            if values[name]:
                values[name] = moment_of(values[name])
        made, state = self._model.__new__(self._model), ModelState()
        # The router chooses afresh for any later query, whichever database this row came from.
        state.db, state.adding, state.fields_cache = DEFAULT_DB_ALIAS, False, related
        values["_state"] = state
        made.__dict__ = values
        return made

    def if_joined(self, row: Sequence[Any]) -> M | None:
        return None if row[self._key_at] is None else self.of(row)
