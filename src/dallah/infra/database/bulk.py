"""The connection, set up for a long run of writes."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from django.db import connection

from dallah.infra.database.sqlite import checkpoints
from dallah.infra.database.sqlite_file import connect
from dallah.infra.statements import run, value

LONGEST_LOG = 6 * checkpoints.LOG_BYTES
_SETTINGS = {
    "cache_size": -32_000,  # kilobytes; the indexes of a large catalog outgrow the usual 2 MB
    "temp_store": 2,  # statement journals in memory
    # The writer is not held while the disk catches up. A power cut can undo only whole batches,
    # and only those since the last checkpoint or order.
    "synchronous": 1,
}


@contextmanager
def bulk_writing() -> Iterator[Callable[[], AbstractContextManager[None]]]:
    """Enter what it yields around each transaction.

    The checkpoint after a transaction is made by another thread. The next transaction waits for it
    only once the log is long, since only a write that follows a whole one starts the log afresh.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield nullcontext
        return
    path, latest = Path(connection.settings_dict["NAME"]), list[Future[None]]()

    @contextmanager
    def batch() -> Iterator[None]:
        if checkpoints.log_bytes(path) > LONGEST_LOG:
            for checkpoint in latest:
                checkpoint.result()
            yield
        else:
            with connection.without_checkpoints():  # type: ignore[attr-defined]
                yield
        latest[:] = [thread.submit(checkpoints.checkpoint_if_due, other, path)]

    usual = {name: value(f"PRAGMA {name}") for name in _SETTINGS}
    try:
        for name, setting in _SETTINGS.items():
            run(f"PRAGMA {name}={setting}")
        with connect(path, any_thread=True) as other, ThreadPoolExecutor(1) as thread:
            yield batch
    finally:
        for name, setting in usual.items():
            run(f"PRAGMA {name}={setting}")
    if latest:  # a write that changes nothing, whose commit puts the whole log on disk
        run(f"PRAGMA user_version={value('PRAGMA user_version')}")


def insist_on_indexes() -> None:
    """For this transaction. PostgreSQL plans by statistics, which bulk work outruns."""
    if connection.vendor == "postgresql":
        # The cost that a forbidden scan is given would otherwise set off the compiler.
        run("SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)")
