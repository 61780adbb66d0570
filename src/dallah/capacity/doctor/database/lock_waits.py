"""`lock_waits`: sessions queueing for a lock, and the one at the head of the queue."""

from collections import Counter
from collections.abc import Sequence

from dallah.capacity.doctor.database.activity import summary
from dallah.capacity.doctor.database.evidence import (
    Results,
    Sample,
    last_query_of,
    parts,
    session_of,
)
from dallah.capacity.doctor.database.session import Row, Session
from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.redact import printable
from dallah.capacity.wording import Text, joined
from dallah.capacity.wording import gettext_lazy as _

WAIT_SECONDS = 1
LONG_WAIT_SECONDS = 30
QUEUE = 3  # short waits count too, if this many sessions are usually waiting

# Any role may read these. A session that waits for a row holds a tuple lock, which names the table.
_WAITERS = """
WITH locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE NOT granted OR locktype = 'tuple'),
waiters AS (SELECT *, count(*) OVER () AS waiting FROM locks WHERE NOT granted
            ORDER BY waitstart LIMIT 50)
SELECT pid, waiting, pg_blocking_pids(pid) AS blockers,
       coalesce(extract(epoch FROM clock_timestamp() - waitstart), 0)::float8 AS seconds,
       (SELECT min(l.relation::regclass::text) FROM locks l JOIN pg_database d ON d.oid = l.database
        WHERE l.pid = waiters.pid AND d.datname = current_database()) AS table
FROM waiters
"""


def read(session: Session, clients: list[Row]) -> Row:
    waiters = session.rows(_WAITERS)
    if not waiters:
        return {"waiting": 0, "seconds": 0}
    longest = max(waiters, key=lambda waiter: waiter["seconds"])
    blockers = Counter(pid for waiter in waiters for pid in waiter["blockers"])
    waiting = {waiter["pid"] for waiter in waiters}
    head = max(blockers, key=lambda pid: (pid not in waiting, blockers[pid]), default=None)
    return {
        "waiting": longest["waiting"],
        "seconds": round(longest["seconds"], 2),
        "table": longest["table"],
        "holder": next((summary(client) for client in clients if client["pid"] == head), None),
    }


def check(samples: Sequence[Sample]) -> Results:
    seen = parts(samples, "locks")
    queues = sum(each["waiting"] >= QUEUE for each in seen)
    worst = max(seen, key=lambda each: (each["seconds"], each["waiting"]), default=None)
    if worst and (worst["seconds"] >= WAIT_SECONDS or queues > max(len(seen) / 2, 1)):
        yield _finding(worst)


def _finding(seen: Row) -> Finding:
    table, holder = printable(seen["table"] or ""), seen["holder"]
    evidence: list[Text] = [
        _(
            "The doctor found {count} of the sessions waiting for a lock. The longest wait was "
            "{seconds:,.1f} s.",
            count=seen["waiting"],
            seconds=seen["seconds"],
        )
    ]
    advice = [
        _(
            "Keep transactions short, and change the busiest row last. Give migrations a "
            "lock_timeout, so that they give up before a queue forms."
        )
    ]
    if table:
        evidence.append(_("The lock is in the table {table}.", table=table))
    if holder:
        evidence.append(_("It is held by {session}.", session=session_of(holder)))
        if (holder["state"] or "").startswith("idle in"):
            evidence.append(_("That session is doing nothing, with its transaction open."))
            advice.insert(0, _("Commit before any slow work, such as a call to another service."))
        evidence += last_query_of(holder)
        if seen["seconds"] >= WAIT_SECONDS:
            sql = f"SELECT pg_terminate_backend({int(holder['pid'])});"
            advice.append(
                _(
                    "If it is still stuck, this ends it and undoes its transaction: {sql}",
                    sql=sql,
                )
            )
    return Finding(
        code="lock_waits",
        scope="database",
        severity=Severity.CRITICAL if seen["seconds"] >= LONG_WAIT_SECONDS else Severity.WARNING,
        title=_("Queries are waiting for a lock"),
        evidence=joined(evidence),
        explanation=_(
            "One transaction holds a row or a table that others need, so they queue behind it. A "
            "bigger server would not shorten the queue."
        ),
        advice=joined(advice),
        subject=table,
        measures={
            "waiting": seen["waiting"],
            "seconds": seen["seconds"],
            "blocking_pid": holder and holder["pid"],
        },
    )
