"""Several queries that see the database as it was at one moment, and block no writer."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connections, transaction

from dallah.infra.database.replicas import read_alias
from dallah.infra.statements import run


@contextmanager
def read_transaction() -> Iterator[None]:
    """Open one on the database that reads go to. Inside another transaction, it does nothing."""
    database = connections[read_alias()]
    if database.in_atomic_block:
        yield
    elif database.vendor == "sqlite":
        # `atomic` would take the write lock. A savepoint begins a transaction without it.
        run("SAVEPOINT reading", using=database)
        try:
            yield
        finally:
            if database.connection and database.connection.in_transaction:
                run("RELEASE reading", using=database)
    else:
        with transaction.atomic(using=database.alias):
            run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY", using=database)
            yield
