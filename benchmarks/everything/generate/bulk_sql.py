"""Writes rows by the million: Python makes slim temporary tables, and SQL spreads them out."""

# ruff: noqa: S608 (SQL for invented rows)

import json
from collections.abc import Iterable, Mapping

from django.db import connection
from django.db.models import Expression, Model


def create_temporary(table: str, columns: Mapping[str, str]) -> None:
    kinds = columns if connection.vendor == "postgresql" else dict.fromkeys(columns, "")
    execute(f"CREATE TEMP TABLE {table} ({','.join(map(' '.join, kinds.items()))})")


def append(table: str, rows: list[tuple]) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(
                f"INSERT INTO {table} VALUES ({','.join(['%s'] * len(rows[0]))})", rows
            )


def insert(like: type[Model] | Model, source: str, /, **given: str) -> None:
    """Insert a row for each row of `source`, with the `given` columns as SQL expressions.

    The other columns take their values from `like`, or their defaults if it is a class.
    """
    row = like() if isinstance(like, type) else like
    rest = [
        field
        for field in row._meta.concrete_fields
        if not (field.column in given or field.primary_key)
        and not isinstance(getattr(row, field.attname), Expression)  # the database's own default
    ]
    names = ",".join(map(connection.ops.quote_name, [*given, *(field.column for field in rest)]))
    values = ",".join([*given.values(), *["%s"] * len(rest)])
    execute(
        f"INSERT INTO {row._meta.db_table} ({names}) SELECT {values} FROM {source}",
        [field.get_db_prep_save(getattr(row, field.attname), connection) for field in rest],
    )


def execute(statement: str, values: Iterable[object] = ()) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement, list(values))


def every(count: int, column: str = "n") -> str:
    return f"{column} %% {count} = 0"


def when(condition: str, value: str, otherwise: str = "NULL") -> str:
    return f"CASE WHEN {condition} THEN {value} ELSE {otherwise} END"


def as_json(value: object, **holes: str) -> str:
    """Return SQL for `value`, in which each string named in `holes` becomes that SQL's number."""
    text = f"'{json.dumps(value)}'"
    for name, expression in holes.items():
        text = text.replace(f'"{name}"', f"' || {expression} || '")
    return f"CAST({text} AS jsonb)" if connection.vendor == "postgresql" else text
