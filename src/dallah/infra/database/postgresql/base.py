from typing import Any

from django.db.backends.base.base import NO_DB_ALIAS
from django.db.backends.postgresql import base

from dallah.infra.database.postgresql.pool import Pool
from dallah.infra.database.time_limits import current_limits

_pools: dict[str, Pool] = base.DatabaseWrapper._connection_pools  # type: ignore[attr-defined]


class DatabaseWrapper(base.DatabaseWrapper):
    @property
    def pool(self) -> Pool | None:
        options = self.settings_dict["OPTIONS"].get("pool")
        if self.alias == NO_DB_ALIAS or not options:
            return None
        if self.alias not in _pools:
            made = Pool(
                name=self.alias,
                kwargs=self.get_connection_params() | {"autocommit": True},
                configure=self._configure_connection,  # type: ignore[attr-defined]
                **options,
            )
            _pools.setdefault(self.alias, made)  # another thread may have been first
        return _pools[self.alias]

    def _set_autocommit(self, autocommit: bool) -> None:
        super()._set_autocommit(autocommit)  # type: ignore[misc]
        if not autocommit and (limits := current_limits()):  # a transaction begins
            try:
                with self.wrap_database_errors:
                    self.connection.execute(
                        f"SET LOCAL statement_timeout = {limits.statement * 1000:.0f};"
                        f"SET LOCAL lock_timeout = {limits.lock * 1000:.0f};"
                        f"SET LOCAL idle_in_transaction_session_timeout = {limits.idle * 1000:.0f}"
                    )
            except BaseException:
                self.close()  # Django does not know of this transaction, and would not end it
                raise

    def chunked_cursor(self) -> Any:
        """Outside a transaction a server's cursor would belong to the session."""
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()
