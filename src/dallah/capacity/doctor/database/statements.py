"""Reads pg_stat_statements: each query's cost in total and since the previous sample."""

import re

from dallah.capacity.doctor.database.session import Row, Session
from dallah.capacity.sql_text import reads_or_writes, shortened, without_literals

MOST = 100
MOST_BUSY = 5

_SCHEMA = """
SELECT extnamespace::regnamespace::text AS name FROM pg_extension
WHERE extname = 'pg_stat_statements'
"""
_OWN = re.compile(r"\bpg_(stat|locks|extension|roles|attribute|is_in|replication)")  # the doctor's
_HERE = "dbid = (SELECT oid FROM pg_database WHERE datname = current_database())"


def busiest(statements: list[Row]) -> list[Row]:
    """Return the queries that ran most often, or for longest, since the previous sample."""
    ran = [row for row in statements if row["new_calls"] and not _OWN.search(row["query"])]
    often = sorted(ran, key=lambda row: -row["new_calls"])[:MOST_BUSY]
    longest = sorted(ran, key=lambda row: -row["new_ms"])[:2]
    return [
        {name: row[f"new_{name}"] for name in ("calls", "ms", "rows")}
        | {"query": shortened(row["query"])}
        for row in {row["id"]: row for row in often + longest}.values()
    ]


class Statements:
    def __init__(self) -> None:
        self._before: dict[int, Row] | None = None
        self._texts: dict[int, str] = {}

    def read(self, session: Session) -> list[Row] | None:
        """Return the costliest queries that this role may see, or None without the extension."""
        schemas = session.rows(_SCHEMA)
        if not schemas:
            return None
        source = f"{schemas[0]['name']}.pg_stat_statements"  # quoted by the server
        rows = session.rows(
            "SELECT queryid AS id, sum(calls)::bigint AS calls, sum(total_exec_time) AS ms, "  # noqa: S608
            "sum(rows)::bigint AS rows "
            f"FROM {source}(false) WHERE {_HERE} AND queryid IS NOT NULL GROUP BY queryid"
        )
        for row in rows:
            before = row if self._before is None else self._before.get(row["id"])
            if before is None or before["calls"] > row["calls"]:  # new, or reset
                before = {"calls": 0, "ms": 0.0, "rows": 0}
            row["new_calls"] = row["calls"] - before["calls"]
            row["new_rows"] = row["rows"] - before["rows"]
            row["new_ms"] = row["ms"] - before["ms"]
        self._before = {row["id"]: row for row in rows}

        lately = sorted(rows, key=lambda row: (-row["new_ms"], -row["ms"]))[: MOST // 2]
        ever = sorted(rows, key=lambda row: -row["ms"])[: MOST // 2]
        often = sorted(rows, key=lambda row: -row["new_calls"])[:MOST_BUSY]
        chosen = {row["id"]: row for row in lately + ever + often}
        self._read_texts(session, source, list(chosen))
        found = [row | {"query": self._texts.get(key, "")} for key, row in chosen.items()]
        return [row for row in found if reads_or_writes(row["query"])]

    def _read_texts(self, session: Session, source: str, wanted: list[int]) -> None:
        """Fetch only uncached query texts, since the server reads a whole file to return any."""
        self._texts = {key: self._texts[key] for key in wanted if key in self._texts}
        if missing := ",".join(str(key) for key in wanted if key not in self._texts):
            for row in session.rows(
                f"SELECT queryid AS id, left(query, 8000) AS query FROM {source}(true) "  # noqa: S608
                f"WHERE {_HERE} AND queryid = ANY('{{{missing}}}'::bigint[])"
            ):
                self._texts[row["id"]] = without_literals(row["query"] or "")
