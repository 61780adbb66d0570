"""Reads pg_stat_user_tables: how large tables are scanned, and by which column if that shows."""

from dallah.capacity.doctor.database.filters import Filter, filters_on, reads_everything
from dallah.capacity.doctor.database.session import Row, Session
from dallah.capacity.sql_text import reads_or_writes, shortened

LARGE_ROWS = 10_000  # a smaller table is scanned in about a millisecond
FEW_VALUES = 5  # an index on a flag rarely helps
MOST_KEPT = 8
_COUNTERS = ("scans", "scanned_rows", "index_scans")

# Only catalogs are read, so a locked table does not block this.
_TABLES = f"""
SELECT s.relid::bigint AS id, format('%I.%I', s.schemaname, s.relname) AS name,
       coalesce(top.relname, s.relname) AS name_in_queries,
       CASE WHEN c.reltuples >= {LARGE_ROWS} THEN c.reltuples::bigint ELSE s.n_live_tup END AS rows,
       s.seq_scan AS scans, s.seq_tup_read AS scanned_rows, coalesce(s.idx_scan, 0) AS index_scans
FROM pg_stat_user_tables s JOIN pg_class c ON c.oid = s.relid
LEFT JOIN pg_class top ON c.relispartition AND top.oid = pg_partition_root(c.oid)
WHERE greatest(s.n_live_tup, c.reltuples::bigint) >= {LARGE_ROWS} AND c.relpersistence <> 't'
"""  # noqa: S608
_COLUMNS = """
SELECT a.attname AS name, quote_ident(a.attname) AS quoted,
       (SELECT max(CASE WHEN n_distinct < 0 THEN -n_distinct * c.reltuples ELSE n_distinct END)
        FROM pg_stats WHERE schemaname = n.nspname AND tablename = c.relname
                        AND attname = a.attname)::float8 AS values,
       EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indkey[0] = a.attnum
                                      AND indisvalid AND indpred IS NULL) AS indexed,
       EXISTS (SELECT FROM pg_index i JOIN pg_depend d ON d.objid = i.indexrelid
               WHERE indrelid = c.oid AND indkey[0] = 0 AND indisvalid
                 AND d.refobjid = c.oid AND d.refobjsubid = a.attnum) AS expression_indexed
FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = %s::bigint::oid AND a.attnum > 0 AND NOT a.attisdropped
"""


class Tables:
    def __init__(self) -> None:
        self._before: dict[int, Row] = {}

    def read(self, session: Session, clients: list[Row], statements: list[Row] | None) -> list[Row]:
        tables = session.rows(_TABLES)
        for table in tables:
            before = self._before.get(table["id"], table)
            table |= {f"new_{name}": max(table[name] - before[name], 0) for name in _COUNTERS}
        self._before = {table["id"]: table for table in tables}

        # An idle client still shows its last query.
        sessions = sorted(clients, key=lambda client: client["state"] != "active")
        seen = [*(statements or ()), *(client for client in sessions if client["here"])]
        queries = [q for q in dict.fromkeys(each["query"] for each in seen) if reads_or_writes(q)]
        scanned = [table for table in tables if table["scanned_rows"] >= LARGE_ROWS]
        scanned.sort(key=lambda table: (-table["new_scanned_rows"], -table["scanned_rows"]))
        return [table | _cause(session, table, queries) for table in scanned[:MOST_KEPT]]


def _cause(session: Session, table: Row, queries: list[str]) -> Row:
    """Explain why a table is scanned.

    `suspect` is a search with no index. `served` means that a search has an index, and `whole` that
    a query needs every row.
    """
    name = table["name_in_queries"]
    mentions = (query for query in queries if name.lower() in query.lower())
    reading = {q: filters for q in mentions if (filters := filters_on(name, q)) is not None}
    cause: Row = {"suspect": None, "whole": any(map(reads_everything, reading)), "served": False}
    if any(reading.values()):
        columns = {row["name"]: row for row in session.rows(_COLUMNS, [table["id"]])}
        for query, filters in reading.items():
            own = [each for each in filters if each.column in columns]
            if " or " not in query.lower() and any(_is_served(f, columns[f.column]) for f in own):
                cause["served"] = True
            elif best := _best(own, columns):
                column = columns[best.column]["quoted"]
                suspect = {"column": column, "kind": best.kind, "query": shortened(query)}
                return cause | {"suspect": suspect}
    return cause


def _has_index(search: Filter, column: Row) -> bool:
    return bool(column["expression_indexed" if search.kind in ("lower", "upper") else "indexed"])


def _narrows(column: Row) -> bool:
    # A column that was never analysed may be selective.
    return not column["values"] or column["values"] >= FEW_VALUES


def _is_served(search: Filter, column: Row) -> bool:
    exact = search.kind in ("equal", "lower", "upper", "range")
    return exact and _has_index(search, column) and _narrows(column)


def _best(filters: list[Filter], columns: dict[str, Row]) -> Filter | None:
    """Choose the column to index: the most selective among the best kind of filter."""
    wanting = [
        each
        for each in filters
        if not _has_index(each, columns[each.column]) and _narrows(columns[each.column])
    ]
    alike = (each for each in wanting if each.kind == wanting[0].kind)
    return max(alike, key=lambda each: columns[each.column]["values"] or 0, default=None)
