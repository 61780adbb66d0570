"""A few rows in plain SQL, for the shopper's path. `rows` is for many at once."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BooleanField, CharField, Field, IntegerField, Model, TextField

_PLAIN = (CharField, TextField, IntegerField, BooleanField)


def execute(sql: str, parameters: Sequence[Any]) -> int:
    """On the primary. Returns how many rows it changed."""
    with _cursor(connections[DEFAULT_DB_ALIAS]) as cursor:
        cursor.execute(sql, parameters)
        return int(cursor.rowcount)


def stored(model: type[Model], name: str, value: object) -> Any:
    """A time, a UUID or JSON, as the parameter that this field takes."""
    field: Any = model._meta.get_field(name)
    return field.get_db_prep_save(value, connections[DEFAULT_DB_ALIAS])


def insert(*new: Model) -> None:
    """Save rows of one model in one statement. A single row learns the id that it was given."""
    database, model = connections[DEFAULT_DB_ALIAS], type(new[0])
    into, marks, fields = _statement(model)
    values = []
    for row in new:
        for field in fields:
            value = row.__dict__[field.attname]
            as_it_is = type(value) in (str, int, bool) and isinstance(field, _PLAIN)
            values.append(value if as_it_is else field.get_db_prep_save(value, database))
    sql = f"{into} VALUES {', '.join([marks] * len(new))}"
    numbered = model._meta.auto_field is not None and len(new) == 1
    with _cursor(database) as cursor:
        if numbered and database.vendor == "postgresql":
            cursor.execute(f"{sql} RETURNING id", values)
            (new[0].pk,) = cursor.fetchone()
        else:
            cursor.execute(sql, values)
            if numbered:
                new[0].pk = cursor.lastrowid
    for row in new:
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def _cursor(database: Any) -> Any:
    return database.cursor_for_repeats() if database.vendor == "postgresql" else database.cursor()


@cache
def _statement(model: type[Model]) -> tuple[str, str, list["Field[Any, Any]"]]:
    fields = [each for each in model._meta.concrete_fields if each is not model._meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns})', f"({marks})", fields
