"""`missing_index`: a large table that gets repeated sequential scans."""

from collections.abc import Sequence

from dallah.capacity.doctor.database.evidence import MOST_FINDINGS, Results, Sample, parts
from dallah.capacity.doctor.database.session import Row
from dallah.capacity.doctor.database.tables import LARGE_ROWS
from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.redact import printable
from dallah.capacity.wording import Text, joined
from dallah.capacity.wording import gettext_lazy as _

SCANS = 4  # one query with its parallel workers counts as three
SCANS_AN_HOUR = 60  # so that a long recording does not blame the nightly backup
PAST_SCANS = 20
ROWS_A_SCAN = LARGE_ROWS // 2  # a scan that finds its row stops halfway, on average


def check(samples: Sequence[Sample]) -> Results:
    by_table: dict[str, list[Row]] = {}
    for tables in parts(samples, "tables"):
        for table in tables:
            by_table.setdefault(table["name"], []).append(table)
    hours = (samples[-1]["at"] - samples[0]["at"]) / 3600
    found = filter(None, (_judge(seen, hours) for seen in by_table.values()))
    return sorted(found, key=lambda f: (-f.severity, -f.measures["scanned_rows"]))[:MOST_FINDINGS]


def _judge(seen: list[Row], hours: float) -> Finding | None:
    last = seen[-1]
    suspect = next((each["suspect"] for each in reversed(seen) if each["suspect"]), None)
    if not suspect and any(each["whole"] for each in seen):
        return None
    scans, rows, by_index = (
        sum(each[f"new_{name}"] for each in seen)
        for name in ("scans", "scanned_rows", "index_scans")
    )
    if scans >= max(SCANS, SCANS_AN_HOUR * hours) and rows / scans >= ROWS_A_SCAN:
        when = _("while the doctor watched")
        return _finding(last, suspect, Severity.WARNING, when, scans, rows)
    # The cumulative counters stay high after a fix, so they count only if nothing suggests that an
    # index has been added.
    mended = by_index or last["index_scans"] > last["scans"] or any(e["served"] for e in seen)
    scans, rows = last["scans"], last["scanned_rows"]
    if (
        hours < 1
        and scans >= PAST_SCANS
        and rows / scans >= ROWS_A_SCAN
        and (suspect or not mended)
    ):
        when = _("since the statistics were reset")
        return _finding(last, suspect, Severity.NOTICE, when, scans, rows)
    return None


def _finding(
    table: Row, suspect: Row | None, severity: Severity, when: Text, scans: int, rows: int
) -> Finding:
    name = printable(table["name"])
    evidence = [
        _(
            "{table}, which has {size:,} rows, was read without an index {when}. The number of "
            "scans was {scans:,}, and they read {rows:,} rows.",
            table=name,
            size=table["rows"],
            when=when,
            scans=scans,
            rows=rows,
        )
    ]
    column = sql = None
    if suspect:
        column = printable(suspect["column"])
        sql = _create_index(name, column, suspect["kind"])
        evidence.append(
            _(
                "No index serves this search by {column}: {query}",
                column=column,
                query=printable(suspect["query"]),
            )
        )
        advice = _("Add the index, which does not stop writes while it is built: {sql}", sql=sql)
    else:
        advice = _(
            "The doctor could not tell which column. Find the queries on this table "
            "(pg_stat_statements lists them), and index the column in their WHERE: {sql}",
            sql=_create_index(name, "<column>", "equal"),
        )
    return Finding(
        code="missing_index",
        scope="database",
        severity=severity,
        title=_("A large table is searched without an index"),
        evidence=joined(evidence),
        explanation=_(
            "PostgreSQL reads every row to find a few, so each search gets slower as the table "
            "grows. An index goes straight to them."
        ),
        advice=advice,
        subject=name,
        measures={"column": column, "sql": sql, "scans": scans, "scanned_rows": rows},
    )


def _create_index(table: str, column: str, kind: str) -> str:
    create = f"CREATE INDEX CONCURRENTLY ON {table}"
    if kind == "like":  # a B-tree cannot serve '%word%'
        return (
            f"CREATE EXTENSION IF NOT EXISTS pg_trgm; {create} USING gin ({column} gin_trgm_ops);"
        )
    return (
        f"{create} ({kind}({column}));" if kind in ("lower", "upper") else f"{create} ({column});"
    )
