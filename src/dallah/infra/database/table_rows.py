"""Reading and writing a table's rows in one form on both databases: as SQLite stores them."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC
from hashlib import blake2b
from typing import Any
from uuid import UUID

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model

Row = list[Any]

_FROM_POSTGRESQL: dict[str, Callable[[Any], Any]] = {
    "boolean": int,
    "bytea": bytes,
    "date": str,
    "jsonb": lambda text: json.dumps(json.loads(text)),  # spelled as Django's look-ups spell it
    "timestamp with time zone": lambda moment: str(moment.astimezone(UTC).replace(tzinfo=None)),
    "uuid": lambda value: value.hex,
}


class Table:
    def __init__(self, model: type[Model], within: tuple[str, UUID, UUID] | None = None) -> None:
        """`within` is a column and a range of it, to which reading is limited."""
        self._where = ""
        if within:
            column, start, end = within
            self._where = f""" WHERE "{column}" >= '{start.hex}' AND "{column}" < '{end.hex}'"""
        self.name = model._meta.db_table
        self.counted = model._meta.auto_field.column if model._meta.auto_field else None
        self._fields = [f for f in model._meta.local_concrete_fields if not f.generated]
        self._columns = [f'"{field.column}"' for field in self._fields]
        self._json = [n for n, f in enumerate(self._fields) if f.get_internal_type() == "JSONField"]

    def read(self, database: BaseDatabaseWrapper) -> Iterator[Row]:
        """A few hundred rows are in memory at a time."""
        columns, changes = self._columns, []
        if database.vendor == "sqlite":
            columns = [f"+{name}" for name in columns]  # the driver leaves expressions unconverted
        else:
            kinds = enumerate(field.db_type(database) for field in self._fields)
            changes = [(n, _FROM_POSTGRESQL[kind]) for n, kind in kinds if kind in _FROM_POSTGRESQL]
        with database.chunked_cursor() as cursor:
            cursor.execute(f'SELECT {", ".join(columns)} FROM "{self.name}"{self._where}')  # noqa: S608
            while batch := cursor.fetchmany(500):
                for row in map(list, batch):
                    for n, change in changes:
                        if row[n] is not None:
                            row[n] = change(row[n])
                    yield row

    def write(self, database: BaseDatabaseWrapper, rows: Iterable[Row]) -> None:
        into = f'"{self.name}" ({", ".join(self._columns)})'
        with database.cursor() as cursor, database.wrap_database_errors:
            if database.vendor == "sqlite":
                marks = ", ".join("?" * len(self._columns))
                database.connection.executemany(f"INSERT INTO {into} VALUES ({marks})", rows)  # noqa: S608
            else:
                with cursor.copy(f"COPY {into} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)

    def fingerprint(self, row: Row) -> int:
        """The sum of these stands for a table's content, in whatever order its rows come."""
        plain = row.copy()
        for n in self._json:  # PostgreSQL keeps neither the order of keys nor a number's spelling
            if plain[n] is not None:
                plain[n] = json.dumps(json.loads(str(plain[n]), parse_int=float), sort_keys=True)
        return int.from_bytes(blake2b(repr(plain).encode(), digest_size=16).digest())
