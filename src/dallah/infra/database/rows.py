"""Many rows at once, in plain SQL.

The ORM spends several times as long on compiling a bulk statement as the database spends on
running it. These take models whose columns are numbers, text, JSON and times.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC
from functools import cache, lru_cache
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple, TypeVar

from django.db import connection
from django.db.models import DateTimeField, JSONField, Model
from django.db.models.base import ModelState

from dallah.infra.database import statements

M = TypeVar("M", bound=Model)

_KEYS_AT_ONCE = 5000


class _Layout(NamedTuple):
    table: str
    names: list[str]  # of all attributes but the key
    columns: list[str]
    values_of: Callable[[Model], tuple[Any, ...]]
    json_at: list[int]
    times_at: list[int]


def select(sql: str, keys: Iterable[Any]) -> list[Any]:
    """The rows of `sql`, in which `IN {}` means among `keys`, which are numbers or text."""
    wanted, found = [key for key in keys if key is not None], []
    for start in range(0, len(wanted), _KEYS_AT_ONCE):
        some = wanted[start : start + _KEYS_AT_ONCE]
        with connection.cursor() as cursor:
            cursor.execute(*statements.among(sql, some, cursor.db.vendor))
            found += cursor.fetchall()
    return found


def fetch(model: type[M], column: str, keys: Iterable[Any]) -> list[M]:
    """The rows whose `column` is among `keys`, in no order."""
    layout = _layout(model)
    sql = f"SELECT {','.join(layout.columns)}, id FROM {layout.table} WHERE {column} IN {{}}"  # noqa: S608
    names, found, alias = [*layout.names, "id"], [], connection.alias
    for stored in select(sql, keys):
        values = list(stored)
        for at in layout.json_at:
            values[at] = [] if values[at] == "[]" else json.loads(values[at])
        for at in layout.times_at:
            if values[at] and not values[at].tzinfo:
                values[at] = values[at].replace(tzinfo=UTC)
        found.append(_instance(model, dict(zip(names, values, strict=True)), alias))
    return found


def blank(model: type[M], **values: Any) -> M:
    """`model(**values)`, at a fraction of the cost."""
    fixed, made = _defaults(model)
    return _instance(model, fixed | {name: make() for name, make in made} | values, None)


def twin(row: M) -> M:
    """`copy(row)`, at a fraction of the cost."""
    other = _instance(type(row), dict(row.__dict__), row._state.db)
    other._state.fields_cache = dict(row._state.fields_cache)
    return other


def insert(rows: Sequence[Model]) -> None:
    """Save new rows of one model, and give each its id."""
    if rows:
        layout, alias = _layout(type(rows[0])), connection.alias
        ids = statements.insert_numbered(layout.table, layout.columns, _stored(rows, layout))
        for row, pk in zip(rows, ids, strict=True):
            row.__dict__["id"], row._state.adding, row._state.db = pk, False, alias


def insert_values(into: str, rows: Sequence[Sequence[Any]], then: str = "") -> None:
    """`into` is a table with its columns, and `then` any ON CONFLICT clause."""
    if rows:
        table, *columns = re.findall(r"\w+", into)
        statements.insert(table, columns, rows, then)


def update(rows: Sequence[Model], without: Collection[str] = ()) -> None:
    """Write stored rows of one model. SQLite rewrites the index of each column that is set."""
    if rows:
        layout = _layout(type(rows[0]))
        places = [at for at, name in enumerate(layout.names) if name not in without]
        chosen, stored = itemgetter(*places), _stored(rows, layout)
        values = [(*chosen(each), row.pk) for each, row in zip(stored, rows, strict=True)]
        statements.update(layout.table, [layout.columns[at] for at in places], values)


def values_of(row: Model) -> tuple[Any, ...]:
    """Every column but the key, to compare two states of a row."""
    return _layout(type(row)).values_of(row)


def _instance(model: type[M], values: dict[str, Any], alias: str | None) -> M:
    row, state = model.__new__(model), ModelState()
    state.db, state.adding, state.fields_cache = alias, alias is None, {}
    values["_state"] = state
    row.__dict__ = values
    return row


@cache
def _defaults(model: type[Model]) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]]]:
    fields = model._meta.concrete_fields
    made = [(field.attname, field.default) for field in fields if field.has_default()]
    made = [(name, default) for name, default in made if callable(default)]
    return {field.attname: field.get_default() for field in fields}, made


@cache
def _layout(model: type[Model]) -> _Layout:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    return _Layout(
        f'"{model._meta.db_table}"',
        [field.attname for field in fields],
        [f'"{field.column}"' for field in fields],
        attrgetter(*(field.attname for field in fields)),
        [at for at, field in enumerate(fields) if isinstance(field, JSONField)],
        [at for at, field in enumerate(fields) if isinstance(field, DateTimeField)],
    )


def _stored(rows: Sequence[Model], layout: _Layout) -> Sequence[Sequence[Any]]:
    if connection.vendor == "postgresql":  # all of it goes as JSON
        return [layout.values_of(row) for row in rows]
    as_time = lru_cache(connection.ops.adapt_datetimefield_value)
    stored = [list(layout.values_of(row)) for row in rows]
    for values in stored:
        for at in layout.json_at:
            values[at] = "[]" if values[at] == [] else json.dumps(values[at])
        for at in layout.times_at:
            values[at] = as_time(values[at])
    return stored
