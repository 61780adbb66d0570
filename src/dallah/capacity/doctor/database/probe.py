"""Taking samples of a PostgreSQL server."""

import time
from collections.abc import Callable
from typing import Self, TypeVar

from dallah.capacity.doctor.database import connections, lock_waits, replica_lag, slow_queries
from dallah.capacity.doctor.database.activity import read_clients
from dallah.capacity.doctor.database.evidence import Sample
from dallah.capacity.doctor.database.session import Session, Unavailable, Unreadable
from dallah.capacity.doctor.database.statements import Statements
from dallah.capacity.doctor.database.tables import Tables
from dallah.capacity.errors import UsageError

T = TypeVar("T")

VERSION = 1  # of a sample, since recordings keep them
REST_SECONDS = 10  # after a silence, so that each sample does not wait it out again


class Probe:
    """Entering raises `UsageError` if the server cannot be reached, unless it is only full.

    After that `sample` never raises: it says what failed, and connects again the next time.
    """

    def __init__(self, url: str) -> None:
        self._session = Session(url)
        self._statements = Statements()
        self._tables = Tables()
        self._silent_until = 0.0

    def __enter__(self) -> Self:
        try:
            self._session.connect()
        except Unavailable as failure:
            if failure.kind == "unreachable":
                raise UsageError(
                    f"Cannot reach PostgreSQL ({failure}); check --database."
                ) from None
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def sample(self) -> Sample:
        sample: Sample = {"version": VERSION, "at": time.time(), "unreadable": {}}
        if time.monotonic() < self._silent_until:
            return sample | {"unavailable": {"kind": "silent", "reason": ""}}
        try:
            self._fill(sample)
        except Unavailable as failure:
            sample["unavailable"] = {"kind": failure.kind, "reason": str(failure)}
            if failure.kind == "silent":
                self._silent_until = time.monotonic() + REST_SECONDS
        return sample

    def _fill(self, sample: Sample) -> None:
        def attempt(what: str, read: Callable[[], T]) -> T | None:
            try:
                return read()
            except Unreadable as failure:
                sample["unreadable"][what] = str(failure)
                return None

        session = self._session
        sample["replicas"] = attempt("replica_lag", lambda: replica_lag.read(session))
        sample["at"] = time.time()  # the lag is timed by it, and connecting may have taken a while
        listed = attempt("db_sessions", lambda: read_clients(session))
        statements = attempt("pg_stat_statements", lambda: self._statements.read(session))
        clients = listed or []
        if listed is not None:
            sample["connections"] = attempt(
                "db_connections", lambda: connections.read(session, clients)
            )
        sample["slow_queries"] = slow_queries.read(clients, statements)
        sample["locks"] = attempt("lock_waits", lambda: lock_waits.read(session, clients))
        sample["tables"] = attempt(
            "missing_index", lambda: self._tables.read(session, clients, statements)
        )
