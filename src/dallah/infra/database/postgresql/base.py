from functools import cache
from typing import Any

from django.db.backends.base.base import NO_DB_ALIAS
from django.db.backends.postgresql import base

from dallah.infra.database.postgresql.pool import Connection, Pool
from dallah.infra.database.postgresql.schema import DatabaseSchemaEditor
from dallah.infra.database.time_limits import Limits, current_limits

PREPARED_AFTER = 2  # runs on one connection

_pools: dict[str, Pool] = base.DatabaseWrapper._connection_pools  # type: ignore[attr-defined]


class DatabaseWrapper(base.DatabaseWrapper):
    SchemaEditorClass = DatabaseSchemaEditor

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

    def set_autocommit(self, autocommit: bool, *arguments: Any, **options: Any) -> None:
        super().set_autocommit(autocommit, *arguments, **options)
        if not autocommit and (limits := current_limits()):  # a transaction begins
            try:
                with self.wrap_database_errors:
                    self.connection.execute(_setting(limits))
            except BaseException:
                self.close()  # Django does not know of this transaction, and would not end it
                raise

    def cursor_for_repeats(self) -> Any:
        """A cursor whose statements are prepared once they recur, if the session is ours alone."""
        self.close_if_health_check_failed()
        self.ensure_connection()
        if getattr(self.connection, "prepare_threshold", None) is None:
            return self.cursor()
        with self.wrap_database_errors:
            cursor = base.ServerBindingCursor(self.connection)  # type: ignore[call-arg]
        return self._prepare_cursor(cursor)  # type: ignore[attr-defined]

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
    seconds = {
        "statement_timeout": limits.statement,
        "lock_timeout": limits.lock,
        "idle_in_transaction_session_timeout": limits.idle,
    }
    return "; ".join(f"SET LOCAL {name} = {value * 1000:.0f}" for name, value in seconds.items())
