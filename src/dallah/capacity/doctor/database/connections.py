"""`db_connections`: slots running out, and transactions left open."""

from collections import Counter
from collections.abc import Sequence

from dallah.capacity.doctor.database.activity import summary
from dallah.capacity.doctor.database.evidence import (
    Results,
    Sample,
    how_to_see_more,
    last_query_of,
    parts,
    session_of,
)
from dallah.capacity.doctor.database.session import Row, Session
from dallah.capacity.doctor.finding import Finding, Severity, Unknown
from dallah.capacity.redact import printable
from dallah.capacity.wording import Text, joined
from dallah.capacity.wording import gettext_lazy as _

NEARLY_FULL = 0.8
IDLE_SECONDS = 2
LONG_IDLE_SECONDS = 60

_LIMITS = """
SELECT 'server' AS kind, '' AS name,
       current_setting('max_connections')::int
       - current_setting('superuser_reserved_connections')::int
       - coalesce(current_setting('reserved_connections', true)::int, 0) AS slots
UNION ALL SELECT 'role', rolname::text, rolconnlimit FROM pg_roles
          WHERE rolconnlimit > 0 AND NOT rolsuper
UNION ALL SELECT 'database', datname::text, datconnlimit FROM pg_database WHERE datconnlimit > 0
"""


def read(session: Session, clients: list[Row]) -> Row:
    limits = []
    for limit in session.rows(_LIMITS):
        held = [
            c for c in clients if limit["kind"] == "server" or c[limit["kind"]] == limit["name"]
        ]
        role, most = (Counter(c["role"] or "" for c in held).most_common(1) or [("", 0)])[0]
        idle = None if any(c["hidden"] for c in held) else sum(c["state"] == "idle" for c in held)
        limits.append(limit | {"used": len(held), "idle": idle, "role": role, "role_used": most})
    open_ = [
        client
        for client in clients
        if (client["state"] or "").startswith("idle in") and client["seconds"] >= IDLE_SECONDS
    ]
    oldest = max(open_, key=lambda client: client["seconds"], default=None)
    return {
        "fullest": max(limits, key=_share),
        "hidden": sum(client["hidden"] for client in clients),
        "idle_in_transaction": len(open_),
        "oldest": oldest and summary(oldest),
    }


def check(samples: Sequence[Sample]) -> Results:
    seen = parts(samples, "connections")
    refusals = [each for each in parts(samples, "unavailable") if each["kind"] != "unreachable"]
    fullest = max((each["fullest"] for each in seen), key=_share, default=None)
    if refusals:
        yield _refused(refusals[-1])
    elif fullest and _share(fullest) >= NEARLY_FULL:
        yield _nearly_full(fullest)
    if idle := [each for each in seen if each["oldest"]]:
        yield _left_open(max(idle, key=lambda each: each["oldest"]["seconds"]))
    if hidden := max((each["hidden"] for each in seen), default=0):
        reason = _(
            "This role cannot see into {count} of the sessions, which belong to other roles, so "
            "their slow queries and open transactions are unknown.",
            count=hidden,
        )
        yield Unknown("db_sessions", joined([reason, how_to_see_more()]))


def _share(limit: Row) -> float:
    return float(limit["used"] / max(limit["slots"], 1))


def _advice() -> Text:
    return _(
        "Shrink the application's pools or workers until they fit; {command} does the sum. If they "
        "cannot shrink, put PgBouncer in front. Raise the limit last, since each connection costs "
        "memory.",
        command="`dallah plan connections`",
    )


def _refused(refusal: Row) -> Finding:
    if refusal["kind"] == "full":
        title = _("The database refuses new connections")
        evidence = _("It refused the doctor too: {reason}", reason=printable(refusal["reason"]))
        explanation = _("Every slot is taken, so each request that needs a new connection fails.")
    else:
        title = _("The database does not answer")
        evidence = _("It took the doctor's connection, and then gave no answer in time.")
        explanation = _(
            "Behind PgBouncer, this means that every connection of its pool is busy and clients "
            "are queueing. Otherwise the server or the network is frozen."
        )
    return Finding(
        code="db_connections",
        scope="database",
        severity=Severity.CRITICAL,
        title=title,
        evidence=evidence,
        explanation=explanation,
        advice=joined(
            [
                _advice(),
                _(
                    "To see who holds them, run the doctor straight against PostgreSQL as a "
                    "superuser, for whom a few slots are kept."
                ),
            ]
        ),
        measures={"refused": refusal["kind"]},
    )


def _nearly_full(limit: Row) -> Finding:
    name = printable(limit["name"])
    owner = {
        "server": _("the server"),
        "role": _("the role {name}", name=name),
        "database": _("the database {name}", name=name),
    }[limit["kind"]]
    evidence = [
        _(
            "Clients hold {used} of the {slots} connections that {owner} allows. The role {role} "
            "holds {most} of them.",
            used=limit["used"],
            slots=limit["slots"],
            owner=owner,
            role=printable(limit["role"]),
            most=limit["role_used"],
        )
    ]
    if limit["idle"]:
        evidence.append(_("The number of idle connections is {idle}.", idle=limit["idle"]))
    return Finding(
        code="db_connections",
        scope="database",
        severity=Severity.CRITICAL if limit["used"] + 1 >= limit["slots"] else Severity.WARNING,
        title=_("The database is running out of connections"),
        evidence=joined(evidence),
        explanation=_(
            "Once they run out, new clients are refused. A deploy makes that likely, since the old "
            "and the new release are connected at once."
        ),
        advice=_advice(),
        subject=name,
        measures={"used": limit["used"], "available": limit["slots"], "idle": limit["idle"]},
    )


def _left_open(seen: Row) -> Finding:
    oldest, count = seen["oldest"], seen["idle_in_transaction"]
    serious = oldest["seconds"] >= LONG_IDLE_SECONDS or count >= 5
    evidence = _(
        "The doctor found {count} of the sessions idle in a transaction. The oldest is {session}, "
        "idle for {seconds:,.0f} s.",
        count=count,
        session=session_of(oldest),
        seconds=oldest["seconds"],
    )
    return Finding(
        code="db_connections",
        scope="database",
        severity=Severity.WARNING if serious else Severity.NOTICE,
        title=_("A transaction is left open"),
        evidence=joined([evidence, *last_query_of(oldest)]),
        explanation=_(
            "The application began a transaction and went on to something else. Meanwhile it keeps "
            "its connection and its locks, and old rows cannot be cleared away."
        ),
        advice=_(
            "Commit before any slow work, such as a network call. As a guard, set {setting}.",
            setting="idle_in_transaction_session_timeout = '60s'",
        ),
        subject="idle in transaction",
        measures={"idle_in_transaction": count, "seconds": oldest["seconds"]},
    )
