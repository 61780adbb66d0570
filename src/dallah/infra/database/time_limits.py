"""How long a thread waits for PostgreSQL. Commands, which someone watches, have no limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Limits(NamedTuple):
    """In seconds."""

    pool: float  # waiting for a free connection, with no sign that one is coming
    statement: float
    lock: float
    # Idle inside a transaction. Under `lock`, so that whoever waits for the locks of a frozen
    # instance outlasts it.
    idle: float

    def as_settings(self) -> dict[str, int]:
        """Return PostgreSQL's settings for a transaction, in milliseconds."""
        seconds = {
            "statement_timeout": self.statement,
            "lock_timeout": self.lock,
            "idle_in_transaction_session_timeout": self.idle,
        }
        return {name: round(value * 1000) for name, value in seconds.items()}


REQUEST = Limits(pool=2, statement=30, lock=10, idle=7)
JOB = Limits(pool=10, statement=120, lock=30, idle=20)

_limits: ContextVar[Limits | None] = ContextVar("time_limits", default=None)
current_limits = _limits.get


@contextmanager
def limited(limits: Limits | None) -> Iterator[None]:
    token = _limits.set(limits)
    try:
        yield
    finally:
        _limits.reset(token)
