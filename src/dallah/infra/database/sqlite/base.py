import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from django.db.backends.sqlite3 import base

from dallah.infra.database.sqlite import checkpoints
from dallah.infra.database.sqlite.pool import pool
from dallah.infra.database.sqlite_schema import DatabaseSchemaEditor

_STARTS_A_WRITE = re.compile(r"\s*(BEGIN|INSERT|UPDATE|DELETE|REPLACE)", re.IGNORECASE)


class DatabaseWrapper(base.DatabaseWrapper):
    SchemaEditorClass = DatabaseSchemaEditor

    # SQLite opens a file that it cannot write as read-only, and a process's connections share what
    # they have opened. So the process stays read-only after the file is mended.
    _opened_read_only: ClassVar[Path | None] = None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(self._checkpoint_before_writing)
        self._may_borrow = self._makes_checkpoints = True

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if self._may_borrow and (borrowed := pool.take()):
            return borrowed
        DatabaseWrapper._opened_read_only = self.read_only_file()
        database = super().get_new_connection(conn_params)
        database.executescript(checkpoints.PRAGMAS)
        return database

    def close_if_unusable_or_obsolete(self) -> None:
        """Hand the connection back to the pool. Django calls this around every request."""
        super().close_if_unusable_or_obsolete()
        if pool.is_started and self.connection and not self.connection.in_transaction:
            database, self.connection, self._may_borrow = self.connection, None, True
            pool.put(database)

    def close(self) -> None:
        """The next query opens the file anew, which is how the alerts notice that it is gone."""
        self._may_borrow = False
        super().close()

    def close_pool(self) -> None:
        pool.close_idle()

    def read_only_file(self) -> Path | None:
        """One of the database's files that this process may not write, if there is any."""
        if self._opened_read_only:
            return self._opened_read_only
        files = (Path(f"{self.settings_dict['NAME']}{end}") for end in ("", "-wal", "-shm"))
        # In this order, since the last connection to close deletes two of them.
        return next((f for f in files if not os.access(f, os.W_OK) and f.exists()), None)

    @contextmanager
    def without_checkpoints(self) -> Iterator[None]:
        """For a caller that has another thread make them."""
        self._makes_checkpoints = False
        try:
            yield
        finally:
            self._makes_checkpoints = True

    def checkpoint_if_due(self) -> None:
        if self._makes_checkpoints and self.connection and not self.connection.in_transaction:
            checkpoints.checkpoint_if_due(self.connection, self.settings_dict["NAME"])

    def _checkpoint_before_writing(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        """The write that follows a whole checkpoint starts the log afresh."""
        if _STARTS_A_WRITE.match(sql):
            self.checkpoint_if_due()
        return execute(sql, *rest)
