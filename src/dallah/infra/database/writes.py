"""Inserting and updating models without the ORM's query compiler, many rows to a statement.

Every value passes through Django's own converters, so a row is the same as the ORM would store.
Unlike the ORM, these functions send no signal and do not call `pre_save`.
"""

# ruff: noqa: S608 (only the names of tables and columns go into the statements)

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import nullcontext
from datetime import date, time, timedelta
from decimal import Decimal
from functools import cache
from operator import attrgetter, itemgetter
from types import NoneType
from typing import Any
from uuid import UUID

from django.db import models, transaction
from django.db.models import Model
from django.utils.functional import Promise
from pydantic_core import to_json

from dallah.infra.database.background_writes import background_writes
from dallah.infra.database.rows import (
    chosen_fields,
    mark_as_stored,
    new_row,
    plain_type,
    shared_dialect,
)
from dallah.infra.database.sql import (
    execute,
    execute_returning,
    listed,
    on_sqlite,
    open_cursor,
)

_Column = tuple[str, type, Any]  # an attribute's name, its `plain_type`, and its field
_Source = tuple[str, list[Any]]  # the VALUES or SELECT of an INSERT, with its parameters

_MOST_PARAMETERS = 999  # in one statement, on the oldest SQLite that Django runs on
# Past this many rows the database is sent one JSON value, since thousands of parameters take longer
# to compile and to bind than to store.
_MOST_ROWS_AS_PARAMETERS = 50
_WRITTEN_AS_TEXT = (date, time, timedelta, Decimal, UUID, Promise)
# Django would hand these fields' values to PostgreSQL's driver as they are.
_NATIVE_IN_JSON = (models.DateTimeField, models.UUIDField, models.JSONField)
_INEXACT_IN_JSON = (models.BinaryField, models.FloatField, models.DecimalField)
_MOST_ROWS_PREPARED = 10  # each number of rows is another statement for PostgreSQL to keep


def insert(rows: Sequence[Model], *, replace: bool = False) -> None:
    """Save new rows of one model, and give each its id, unless they come with theirs.

    With `replace`, a row whose primary key is taken overwrites the stored one.
    """
    if not rows:
        return
    model = type(rows[0])
    auto = model._meta.auto_field if rows[0].pk is None else None
    fields, plan, _table, _names, marks = _insert_parts(model, auto)
    if len(rows) > _MOST_ROWS_AS_PARAMETERS:
        stored = list(map(vars, rows))
        columns = [list(map(itemgetter(field.attname), stored)) for field in fields]
        sources = _packed_sources(model, auto, columns)
    else:
        sources = _listed_sources(_db_values(rows, plan), marks)
    ids = _run_inserts(model, auto, sources, len(rows), replace=replace)
    mark_as_stored(rows)
    for row, pk in zip(rows, ids, strict=True) if auto else ():
        setattr(row, auto.attname, pk)  # type: ignore[union-attr]


def insert_values(
    model: type[Model],
    names: Sequence[str],
    rows: Collection[Sequence[Any]],
    *,
    replace: bool = False,
    **same: Any,
) -> None:
    """As `insert`, for rows that need no instance. Each has a value for each of `names`.

    In other fields, all the rows have what `same` gives, or else one default.
    """
    if len(rows) <= _MOST_ROWS_AS_PARAMETERS:
        made = [new_row(model, **dict(zip(names, row, strict=True)), **same) for row in rows]
        insert(made, replace=replace)
        return
    given = dict(zip(names, zip(*rows, strict=True), strict=True))
    auto = None if model._meta.pk.attname in given else model._meta.auto_field
    others = vars(new_row(model, **same))
    attributes = (field.attname for field in _insert_parts(model, auto)[0])
    columns = [given.get(name) or [others[name]] * len(rows) for name in attributes]
    _run_inserts(model, auto, _packed_sources(model, auto, columns), len(rows), replace=replace)


def _run_inserts(
    model: type[Model], auto: Any, sources: list[_Source], count: int, *, replace: bool
) -> Sequence[int]:
    """Insert `count` rows, and return their values of `auto`, if the database is to fill that."""
    fields, _unused, table, names, _marks = _insert_parts(model, auto)
    ending = ""
    if replace:
        changes = ", ".join(f'"{field.column}" = excluded."{field.column}"' for field in fields)
        ending = f' ON CONFLICT ("{model._meta.pk.column}") DO UPDATE SET {changes}'
    is_large = count > _MOST_ROWS_AS_PARAMETERS and len(sources) == 1
    if is_large and (background := background_writes()):
        ((source, parameters),) = sources
        sql = f"INSERT INTO {table} ({names}) {source}{ending}"
        return background.submit(sql, parameters, model._meta.db_table, count if auto else 0)
    ids: list[int] = []
    prepare = count <= _MOST_ROWS_PREPARED
    with transaction.atomic(savepoint=False) if len(sources) > 1 else nullcontext():
        for source, parameters in sources:
            sql = f"INSERT INTO {table} ({names}) {source}{ending}"
            if auto:
                ids += _insert_for_ids(sql, parameters, auto.column, prepare)
            else:
                execute(sql, parameters, prepare=prepare)
    return ids


def _listed_sources(values: Sequence[Sequence[Any]], marks: str) -> list[_Source]:
    """Give each value as a parameter, in as many statements as that takes."""
    step = _MOST_PARAMETERS // len(values[0]) if on_sqlite() else len(values)
    return [
        (f"VALUES {', '.join([marks] * len(some))}", [value for row in some for value in row])
        for some in (values[start : start + step] for start in range(0, len(values), step))
    ]


def _packed_sources(model: type[Model], auto: Any, given: Sequence[Any]) -> list[_Source]:
    """Pack the rows into one JSON value. `given` has a column of values for each field.

    A column that is the same in every row is sent only once.
    """
    fields, plan, table, names, marks = _insert_parts(model, auto)
    columns = [_db_column(values, *each[1:]) for values, each in zip(given, plan, strict=True)]
    # The first column is always packed, so that the JSON says how many rows there are.
    packed = [at for at, each in enumerate(columns) if not at or each.count(each[0]) < len(each)]
    rows = list(zip(*(columns[at] for at in packed), strict=True))
    if not on_sqlite():
        first = _as_json(fields, [[values[0] for values in columns]])
        source = f"json_populate_recordset(json_populate_record(NULL::{table}, %s::json -> 0), %s)"
        varying = _as_json([fields[at] for at in packed], rows)
        return [(f"SELECT {names} FROM {source} given", [first, varying])]
    # SQLite's JSON has no bytes, may round a float, and ends a text at a null character.
    is_exact = not any(isinstance(field, _INEXACT_IN_JSON) for field in fields)
    if not is_exact or "\\u0000" in (text := listed(rows)):
        return _listed_sources(list(zip(*columns, strict=True)), marks)
    parts = [
        f"json_extract(value, '$[{packed.index(at)}]')" if at in packed else "%s"
        for at in range(len(columns))
    ]
    same = [values[0] for at, values in enumerate(columns) if at not in packed]
    return [(f"SELECT {', '.join(parts)} FROM json_each(%s) WHERE true", [*same, text])]


def _db_column(values: Sequence[Any], plain: type, field: Any) -> Sequence[Any]:
    """Return one field's values as parameters."""
    first = values[0]
    # Equal values are stored alike, except in JSON, where 1 is not true and keys have an order.
    is_comparable = first == [] or not isinstance(field, models.JSONField)
    if is_comparable and values.count(first) == len(values):
        same = None if first is None else field.get_db_prep_save(first, shared_dialect())
        return [same] * len(values)
    if {plain, NoneType}.issuperset(map(type, values)):
        return values
    dialect, found = shared_dialect(), []
    latest = converted = None
    for value in values:
        # Rows that are written together mostly share one time, and have empty lists.
        if value is not latest and not value == [] == latest:
            latest = value
            converted = None if value is None else field.get_db_prep_save(value, dialect)
        found.append(converted)
    return found


def insert_statement(rows: Sequence[Model]) -> tuple[str, list[str]]:
    """Return an INSERT for PostgreSQL, whose text is the same for any number of rows."""
    model = type(rows[0])
    auto = model._meta.auto_field if rows[0].pk is None else None
    sql, columns, read, converted = _json_insert_parts(model, auto)
    objects = [dict(zip(columns, read(row), strict=False)) for row in rows]
    for field in converted:
        for each in objects:
            each[field.column] = field.get_db_prep_save(each[field.column], shared_dialect())
    return sql, [to_json(objects, fallback=_unwrapped).decode()]


def update(
    rows: Sequence[Model], *, only: Sequence[str] = (), without: Collection[str] = ()
) -> None:
    """Write stored rows of one model. SQLite rewrites the index of every column that is set."""
    if not rows:
        return
    model = type(rows[0])
    table, key = f'"{model._meta.db_table}"', model._meta.pk
    fields = chosen_fields(model, only, [*without, key.name])
    if not fields:  # the key is all that it has
        return
    values = _db_values(rows, _plan([*fields, key]))
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    one_row = f'UPDATE {table} SET {changes} WHERE "{key.column}" = %s'
    if len(rows) == 1:
        execute(one_row, values[0], prepare=True)
        return
    if on_sqlite():
        with transaction.atomic(savepoint=False), open_cursor() as cursor:
            cursor.executemany(one_row, values)
        return
    changes = ", ".join(f'"{field.column}" = given."{field.column}"' for field in fields)
    own_key = f'{table}."{key.column}"'
    # The keys are given again, or the planner would read the whole table for the join.
    execute(
        f"""UPDATE {table} SET {changes} FROM {_given(table)}
        WHERE {own_key} = given."{key.column}" AND {own_key} = ANY(%s)""",
        [_as_json([*fields, key], values), [row.pk for row in rows]],
    )


def _db_values(rows: Sequence[Model], plan: Sequence[_Column]) -> list[list[Any]]:
    """Return each row's values as parameters."""
    dialect, found = shared_dialect(), []
    latest: dict[str, tuple[Any, Any]] = {}  # of each field: a value, and what it became
    for row in rows:
        values = []
        for name, plain, field in plan:
            value = getattr(row, name)
            if type(value) is not plain and value is not None:
                # Rows that are written together mostly share one time, and have empty lists.
                known = latest.get(name)
                if not (known and (value is known[0] or value == [] == known[0])):
                    known = latest[name] = value, field.get_db_prep_save(value, dialect)
                value = known[1]
            values.append(value)
        found.append(values)
    return found


def _plan(fields: Iterable[Any]) -> list[_Column]:
    return [(field.attname, plain_type(field), field) for field in fields]


def _insert_for_ids(sql: str, parameters: list[Any], column: str, prepare: bool) -> Iterable[int]:
    if not on_sqlite():
        found = execute_returning(f'{sql} RETURNING "{column}"', parameters, prepare=prepare)
        return sorted(pk for (pk,) in found)
    with open_cursor() as cursor:
        cursor.execute(sql, parameters)
        last = cursor.lastrowid  # SQLite has one writer, so one statement's ids follow each other
        return range(last - cursor.rowcount + 1, last + 1)


def _given(table: str) -> str:
    return f"json_populate_recordset(NULL::{table}, %s) given"


def _as_json(fields: Sequence[Any], values: Iterable[Sequence[Any]]) -> str:
    names = [field.column for field in fields]
    objects = [dict(zip(names, row, strict=True)) for row in values]
    return json.dumps(objects, ensure_ascii=False, default=_json_value)


def _json_value(value: Any) -> Any:
    """Unwrap psycopg's `Jsonb`. PostgreSQL parses the other types from their text."""
    if isinstance(value, bytes):
        return f"\\x{value.hex()}"
    return str(value) if isinstance(value, _WRITTEN_AS_TEXT) else value.obj


def _unwrapped(value: Any) -> Any:
    """As `_json_value`, for pydantic's encoder, which would take the bytes inside for text."""
    inside = _json_value(value)
    return _json_value(inside) if isinstance(inside, bytes) else inside


@cache
def _json_insert_parts(
    model: type[Model], left_out: object
) -> tuple[str, list[str], Callable[[Model], Any], list[Any]]:
    """Return the statement, its columns, their getter, and the fields that must be converted."""
    fields, plan, table, names, _marks = _insert_parts(model, left_out)
    converted = [
        field
        for _name, plain, field in plan
        if plain is NoneType and type(getattr(field, "target_field", field)) not in _NATIVE_IN_JSON
    ]
    # The spare name makes the getter return a tuple even for one field.
    read = attrgetter(*(field.attname for field in fields), "_meta")
    sql = f"INSERT INTO {table} ({names}) SELECT {names} FROM {_given(table)}"
    return sql, [field.column for field in fields], read, converted


@cache
def _insert_parts(
    model: type[Model], left_out: object
) -> tuple[list[Any], list[_Column], str, str, str]:
    fields = [each for each in model._meta.concrete_fields if each is not left_out]
    names = ", ".join(f'"{field.column}"' for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    return fields, _plan(fields), f'"{model._meta.db_table}"', names, f"({marks})"
