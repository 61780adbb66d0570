"""Connections that give up on a frozen server, and a pool that recovers from its restart."""

import select
import time
from contextlib import suppress
from typing import Any

import psycopg
from django.utils.functional import cached_property
from psycopg.errors import IdleInTransactionSessionTimeout
from psycopg_pool import ConnectionPool, PoolTimeout

from dallah.infra.database.time_limits import REQUEST, current_limits
from dallah.infra.metrics import meters

GRACE_SECONDS = 0.5  # so that the server's own limit, where there is one, comes first
RECONNECT_SECONDS = 1  # then the next request asks again, with no growing delay to sit out
LONGEST_QUEUE_SECONDS = 8
JUST_NOW_SECONDS = 0.05


class Connection(psycopg.Connection[Any]):
    patience: float | None = None
    answered_at = 0.0
    is_known_to_lack_citus = False
    lender: "Pool | None" = None

    @cached_property
    def cursors(self) -> dict[str, tuple[str, Any]]:
        """The cursors of recurring statements, by their text, with the latest used last."""
        return {}

    def set_autocommit(self, value: bool) -> None:
        if value != self.autocommit:  # Django sets it each time that it borrows a connection
            super().set_autocommit(value)

    def has_just_answered(self) -> bool:
        """Then a failure is no likelier than in the middle of a request. A goodbye is readable."""
        if time.monotonic() > self.answered_at + JUST_NOW_SECONDS:
            return False
        waiting = select.poll()
        waiting.register(self.pgconn.socket, select.POLLIN)
        return not waiting.poll(0)

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        limits = current_limits()
        seconds = self.patience or (limits and limits.statement + GRACE_SECONDS)
        began = time.monotonic()
        try:
            answer = super().wait(gen, interval, timeout or seconds)
        except IdleInTransactionSessionTimeout as error:
            raise psycopg.OperationalError(str(error)) from error
        except psycopg.OperationalError:
            if timeout or not seconds or time.monotonic() < began + seconds:
                raise
        else:
            self.answered_at = time.monotonic()
            if limits is REQUEST and self.lender:
                self.lender.moved_at = self.answered_at
            return answer
        with suppress(psycopg.Error):
            self.cancel_safe(timeout=GRACE_SECONDS)
        self.pgconn.finish()
        raise psycopg.OperationalError(f"PostgreSQL gave no answer in {seconds:g} s")


class Pool(ConnectionPool[Connection]):
    """A rush is queued for, as long as its statements are being answered. A jam is refused."""

    moved_at = 0.0  # when a request last had an answer

    def __init__(self, **options: Any) -> None:
        super().__init__(
            connection_class=Connection,
            open=False,
            num_workers=1,
            reconnect_timeout=RECONNECT_SECONDS,
            **options,
        )

    def getconn(self, timeout: float | None = None) -> Connection:
        began, timed_out = time.monotonic(), False
        try:
            return self._working_connection(timeout)
        except PoolTimeout:
            timed_out = True
            raise
        finally:
            meters.observe((meters.POOL_WAIT, self.name), time.monotonic() - began)
            meters.count((meters.POOL_TIMEOUT, self.name), timed_out)

    def _working_connection(self, timeout: float | None) -> Connection:
        limits = current_limits()
        seconds = timeout or min(self.timeout, limits.pool if limits else self.timeout)
        began = time.monotonic()
        deadline = began + seconds
        while True:
            try:
                connection = super().getconn(deadline - time.monotonic())
            except PoolTimeout:
                deadline = min(self.moved_at + seconds, began + LONGEST_QUEUE_SECONDS)
                if deadline > time.monotonic():
                    continue
                waited = time.monotonic() - began
                raise PoolTimeout(f"couldn't get a connection in {waited:.1f} s") from None
            connection.patience, connection.lender = seconds, self
            try:
                if not connection.has_just_answered():
                    self.check_connection(connection)
            except psycopg.Error:
                self.drain()  # the idle ones went the same way
                connection.close()
                self.putconn(connection)
            else:
                connection.patience = None
                return connection
