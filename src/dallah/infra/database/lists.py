"""Plain SQL that takes a whole list as one parameter, on either database."""

# ruff: noqa: S608 (only this package's own fragments go into the statements)

import json
from collections.abc import Iterable
from functools import cache

from django.db import connection


@cache
def on_sqlite() -> bool:
    return connection.vendor == "sqlite"


def among(column: str, kind: str = "text") -> str:
    """A condition whose parameter is `listed(…)`."""
    if on_sqlite():
        return f"{column} IN (SELECT value FROM json_each(%s))"
    # As a subquery, or the planner would spend longer on each value than the index does.
    return f"{column} = ANY(ARRAY(SELECT json_array_elements_text(%s::json)::{kind}))"


def each_of(kind: str) -> str:
    """A query whose parameter is `listed(…)` values, for `__in`."""
    if on_sqlite():
        return "SELECT value FROM json_each(%s)"
    return f"SELECT json_array_elements_text(%s::json)::{kind}"


def table_of(*kinds: str) -> str:
    """A query whose parameter is `listed(…)` rows, which it gives in order."""
    if on_sqlite():
        columns = (f"json_extract(value, '$[{at}]')" for at in range(len(kinds)))
        return f"SELECT {', '.join(columns)} FROM json_each(%s) WHERE true"
    columns = (f"(value ->> {at})::{kind}" for at, kind in enumerate(kinds))
    return f"SELECT {', '.join(columns)} FROM jsonb_array_elements(%s::jsonb)"


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values), ensure_ascii=False)
