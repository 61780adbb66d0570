from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db.backends.base.base import NO_DB_ALIAS
from django.db.backends.postgresql import base

from dallah.infra.database.postgresql.pool import Connection, Pool
from dallah.infra.database.postgresql.schema import DatabaseSchemaEditor
from dallah.infra.database.sql import Result
from dallah.infra.database.time_limits import Limits, current_limits

PREPARED_AFTER = 2  # runs on one connection
MOST_CURSORS = 64  # of one connection
MOST_ROWS_KEPT = 50  # a cursor holds its last result, so one with more is let go

_Cursor: Any = base.ServerBindingCursor
_pools: dict[str, Pool] = base.DatabaseWrapper._connection_pools  # type: ignore[attr-defined]


class DatabaseWrapper(base.DatabaseWrapper):
    SchemaEditorClass = DatabaseSchemaEditor
    sets_time_limits = True  # as a transaction begins; see `locks.atomic_with_locks`

    @property
    def pool(self) -> Pool | None:
        options = self.settings_dict["OPTIONS"].get("pool")
        if self.alias == NO_DB_ALIAS or not options:
            return None
        if self.alias not in _pools:
            made = Pool(
                name=self.alias,
                kwargs=self.get_connection_params() | {"autocommit": True},
                configure=self._configure_connection,
                **options,
            )
            _pools.setdefault(self.alias, made)  # another thread may have been first
        return _pools[self.alias]

    def close_if_unusable_or_obsolete(self) -> None:
        """A borrowed connection goes back whatever its state, since the pool checks that."""
        if self.connection is not None and self.pool:
            self.close()
        else:
            super().close_if_unusable_or_obsolete()

    def set_autocommit(self, autocommit: bool, *arguments: Any, **options: Any) -> None:
        super().set_autocommit(autocommit, *arguments, **options)
        if not autocommit and self.sets_time_limits and (limits := current_limits()):
            try:
                with self.wrap_database_errors:
                    self.connection.execute(_setting(limits))
            except BaseException:
                self.close()  # Django does not know of this transaction, and would not end it
                raise

    def run_repeated(self, sql: str, parameters: Sequence[Any]) -> Result:
        """Run a statement that is prepared once it recurs, if the session is ours alone.

        Each statement also keeps its cursor, since psycopg then keeps the adapters of its
        parameters and columns.
        """
        if self.connection is None:
            self.ensure_connection()
        if getattr(self.connection, "prepare_threshold", None) is None:
            with self.cursor() as plain:
                plain.execute(sql, parameters)
                return _result(plain)
        cursors = self.connection.cursors
        with self.wrap_database_errors:
            # psycopg knows a repeat only by the identity of its text.
            sql, cursor = cursors.pop(sql, None) or (sql, _Cursor(self.connection))
            self._prepare_cursor(cursor).execute(sql, parameters)  # type: ignore[attr-defined]
            result = _result(cursor)
        if result.changed <= MOST_ROWS_KEPT:
            cursors[sql] = sql, cursor
            if len(cursors) > MOST_CURSORS:
                del cursors[next(iter(cursors))]
        return result

    def can_combine_writes(self) -> bool:
        """Whether one statement may write to several tables. Citus restricts such statements."""
        self.ensure_connection()
        return bool(getattr(self.connection, "is_known_to_lack_citus", False))

    def _configure_connection(self, connection: Any) -> bool:
        # A pooler greets its client with a made-up process id. Django's own cursors prepare
        # nothing either way.
        if isinstance(connection, Connection) and connection.autocommit:
            ask = "SELECT pg_backend_pid(), current_setting('citus.shard_count', true) IS NULL"
            ((process, lacks_citus),) = connection.execute(ask)
            is_direct = process == connection.info.backend_pid
            connection.prepare_threshold = PREPARED_AFTER if is_direct else None
            # Loading Citus takes a restart, which only a pooler's connection would outlive.
            connection.is_known_to_lack_citus = is_direct and lacks_citus
        return bool(super()._configure_connection(connection))  # type: ignore[misc]

    def chunked_cursor(self) -> Any:
        """Outside a transaction a server's cursor would belong to the session."""
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()


@cache
def _setting(limits: Limits) -> str:
    """One message with no query in it, so that the transaction can still choose its isolation."""
    return "; ".join(f"SET LOCAL {name} = {value}" for name, value in limits.as_settings().items())


def _result(cursor: Any) -> Result:
    return Result([] if cursor.rownumber is None else cursor.fetchall(), cursor.rowcount)
