"""Reads pg_stat_activity: the other clients, and what each is doing."""

from functools import lru_cache

from dallah.capacity.doctor.database.session import Row, Session
from dallah.capacity.redact import redact
from dallah.capacity.sql_text import shortened, without_literals

# For another role's session, an ordinary role sees the role and database, but not the type or
# state.
_CLIENTS = """
SELECT pid, usename AS role, datname AS database, application_name AS application, state,
       datname = current_database() AS here, backend_type IS NULL AS hidden,
       wait_event_type AS waits_for,
       extract(epoch FROM clock_timestamp() - state_change)::float8 AS seconds,
       CASE WHEN backend_type IS NOT NULL THEN left(query, 4000) END AS query
FROM pg_stat_activity
WHERE pid <> pg_backend_pid()
  AND coalesce(backend_type = 'client backend', datid IS NOT NULL AND usesysid IS NOT NULL)
"""
_cleaned = lru_cache(maxsize=512)(without_literals)


def read_clients(session: Session) -> list[Row]:
    clients = session.rows(_CLIENTS)
    for client in clients:
        # The text of a failed query could be anything, including a pasted secret.
        failed = "aborted" in (client["state"] or "")
        client["query"] = "" if failed else _cleaned(client["query"] or "")
        client["seconds"] = client["seconds"] or 0.0
    return clients


def summary(client: Row) -> Row:
    """Return the fields of one client that a sample keeps."""
    return {
        "pid": client["pid"],
        "role": client["role"] or "",
        "application": redact(client["application"] or ""),
        "state": client["state"],
        "seconds": round(client["seconds"], 2),
        "query": shortened(client["query"]),
    }
