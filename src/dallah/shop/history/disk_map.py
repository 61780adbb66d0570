"""A dictionary in a temporary file, so that a large import takes little memory."""

import json
import pickle
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

_SET = "INSERT INTO items VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value"


class DiskMap:
    """Use it with `contextlib.closing`. Its file has no name, so a crash leaves nothing behind."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE items (key TEXT UNIQUE, value BLOB)")

    def get(self, key: str) -> Any:
        row = self._database.execute("SELECT value FROM items WHERE key = ?", [key]).fetchone()
        return row and pickle.loads(row[0])  # noqa: S301

    def __setitem__(self, key: str, value: object) -> None:
        self._database.execute(_SET, [key, pickle.dumps(value)])

    def get_many(self, keys: Iterable[str]) -> dict[str, Any]:
        sql = "SELECT key, value FROM items WHERE key IN (SELECT value FROM json_each(?))"
        found = self._database.execute(sql, [json.dumps(list(keys))])
        return {key: pickle.loads(value) for key, value in found}  # noqa: S301

    def update(self, items: Mapping[str, object]) -> None:
        self._database.executemany(_SET, [(key, pickle.dumps(v)) for key, v in items.items()])

    def values(self) -> Iterator[Any]:
        """Yield the values in the order in which their keys were first set."""
        for (value,) in self._database.execute("SELECT value FROM items ORDER BY rowid"):
            yield pickle.loads(value)  # noqa: S301

    def close(self) -> None:
        self._database.close()
