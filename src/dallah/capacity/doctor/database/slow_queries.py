"""`slow_queries`: queries seen running for long, and slow ones in pg_stat_statements."""

from collections.abc import Sequence

from dallah.capacity.doctor.database.activity import summary
from dallah.capacity.doctor.database.evidence import (
    MOST_FINDINGS,
    Results,
    Sample,
    parts,
    session_of,
)
from dallah.capacity.doctor.database.session import Row
from dallah.capacity.doctor.finding import Finding, Severity, Unknown
from dallah.capacity.redact import printable
from dallah.capacity.sql_text import reads_or_writes, shortened
from dallah.capacity.wording import Text
from dallah.capacity.wording import gettext_lazy as _

RUNNING_SECONDS = 1
MEAN_MS = 500
PAST_CALLS = 5  # fewer may be a migration, or somebody's report
MOST_KEPT = 5


def read(clients: list[Row], statements: list[Row] | None) -> Row:
    running = [
        client
        for client in clients
        if client["state"] == "active"
        and client["seconds"] >= RUNNING_SECONDS
        and client["waits_for"] not in ("Lock", "Client")  # not the query's own fault
        and reads_or_writes(client["query"])  # VACUUM and the like take long by nature
    ]
    running.sort(key=lambda client: -client["seconds"])
    timed = [
        {key: row[key] for key in ("calls", "ms", "new_calls", "new_ms")}
        | {"query": shortened(row["query"])}
        for row in statements or ()
        if _slow(row["new_ms"], row["new_calls"], 1) or _slow(row["ms"], row["calls"], PAST_CALLS)
    ]
    return {
        "running": [summary(client) for client in running[:MOST_KEPT]],
        "timed": None if statements is None else timed[:MOST_KEPT],
    }


def check(samples: Sequence[Sample]) -> Results:
    seen = parts(samples, "slow_queries")
    found = {finding.subject: finding for finding in _timed(seen)}
    running = [client for each in seen for client in each["running"]]
    for client in sorted(running, key=lambda client: -client["seconds"]):
        evidence = _(
            "It had been running for {seconds:,.1f} s in {session}: {query}",
            seconds=client["seconds"],
            session=session_of(client),
            query=printable(client["query"]),
        )
        finding = _finding(client["query"], Severity.WARNING, evidence, client["seconds"] * 1000)
        if finding.subject not in found or found[finding.subject].severity < finding.severity:
            found[finding.subject] = finding
    yield from sorted(found.values(), key=lambda f: (-f.severity, -f.measures["ms"]))[
        :MOST_FINDINGS
    ]
    if seen and all(each["timed"] is None for each in seen):
        yield Unknown(
            "pg_stat_statements",
            _(
                "Without pg_stat_statements, only queries caught running are seen. Add it to "
                "shared_preload_libraries, restart PostgreSQL, and run {sql}",
                sql="CREATE EXTENSION pg_stat_statements;",
            ),
        )


def _slow(ms: float, calls: int, fewest: int) -> bool:
    return calls >= fewest and ms / calls >= MEAN_MS


def _timed(seen: list[Row]) -> list[Finding]:
    by_query: dict[str, list[Row]] = {}
    for each in seen:
        for row in each["timed"] or ():
            by_query.setdefault(row["query"], []).append(row)
    findings = []
    for query, rows in by_query.items():
        calls, ms = sum(row["new_calls"] for row in rows), sum(row["new_ms"] for row in rows)
        if _slow(ms, calls, 1):
            evidence = _(
                "It took {ms:,.0f} ms on average while the doctor watched "
                "(runs: {calls:,}): {query}",
                ms=ms / calls,
                calls=calls,
                query=printable(query),
            )
            findings.append(_finding(query, Severity.WARNING, evidence, ms / calls))
        elif not calls:  # if it ran again and was quick, it has been fixed
            calls, ms = rows[-1]["calls"], rows[-1]["ms"]
            evidence = _(
                "It has taken {ms:,.0f} ms on average since the statistics were reset "
                "(runs: {calls:,}): {query}",
                ms=ms / calls,
                calls=calls,
                query=printable(query),
            )
            findings.append(_finding(query, Severity.NOTICE, evidence, ms / calls))
    return findings


def _finding(query: str, severity: Severity, evidence: Text, ms: float) -> Finding:
    query = printable(query)
    return Finding(
        code="slow_queries",
        scope="database",
        severity=severity,
        title=_("A query is slow"),
        evidence=evidence,
        explanation=_(
            "Its request waits all that time, and holds a worker and a connection that others need."
        ),
        advice=_(
            "See where the time goes with {explain}, on a copy if the query writes. An index or a "
            "narrower query usually fixes it, and costs less than a bigger server.",
            explain="EXPLAIN (ANALYZE, BUFFERS)",
        ),
        subject=query if len(query) <= 60 else f"{query[:24]} … {query[-33:]}",
        measures={"query": query, "ms": round(ms)},
    )
