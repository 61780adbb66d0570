"""SQLite's WAL-reset bug, brought about on purpose, and the checkpoints that rule it out."""

import _sqlite3
import ctypes
import sqlite3
import threading
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path

import pytest
from django.db import connection, transaction

from dallah.infra.database.bulk import LONGEST_LOG, bulk_writing
from dallah.infra.database.sqlite import checkpoints
from dallah.infra.database.sqlite.checkpoints import LOG_BYTES
from tests.support.live import wait_for

VERSION = sqlite3.sqlite_version_info
HAS_THE_BUG = {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}.get(VERSION[:2], (3, 51, 3)) > VERSION

Munmap = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t)
SetSystemCall = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)


class Vfs(ctypes.Structure):
    """`sqlite3_vfs`, as far as `xSetSystemCall`."""

    _fields_ = [
        ("numbers", ctypes.c_int * 3),
        ("pointers", ctypes.c_void_p * 16),
        ("set_system_call", SetSystemCall),
    ]


@contextmanager
def at_the_start_of_a_checkpoint(interrupt):
    """Call `interrupt` in the bug's window.

    A checkpoint reads the log's header, unmaps the database if that has changed, and only then
    looks at how much of the log is copied. SQLite lets a test replace the call that unmaps.
    """
    library = ctypes.CDLL(getattr(_sqlite3, "__file__", None))
    library.sqlite3_vfs_find.restype = ctypes.POINTER(Vfs)
    vfs, real, waiting = library.sqlite3_vfs_find(None), Munmap(("munmap", library)), [interrupt]

    @Munmap
    def munmap(address, size):
        if waiting:
            waiting.pop()()
        return real(address, size)

    vfs.contents.set_system_call(vfs, b"munmap", ctypes.cast(munmap, ctypes.c_void_p))
    try:
        yield
    finally:
        vfs.contents.set_system_call(vfs, b"munmap", None)
    assert not waiting, "The checkpoint was not interrupted."


def orders_after_the_race(path, checkpoint):
    """Follow the steps of SQLite's account. One order commits as the second checkpoint starts."""
    with ExitStack() as stack:
        writer, other = (
            stack.enter_context(closing(sqlite3.connect(path, isolation_level=None))) for _ in "12"
        )
        writer.executescript(
            f"""PRAGMA journal_mode=WAL; {checkpoints.PRAGMAS};
            CREATE TABLE orders (number); CREATE TABLE filler (bytes); PRAGMA wal_checkpoint"""
        )
        other.executescript("PRAGMA mmap_size=1000000; SELECT * FROM filler")
        writer.executescript("INSERT INTO filler VALUES (zeroblob(50000)); PRAGMA wal_checkpoint")

        with at_the_start_of_a_checkpoint(lambda: writer.execute("INSERT INTO orders VALUES (1)")):
            checkpoint(other, path)

        writer.execute("INSERT INTO orders VALUES (2)")
        writer.execute("INSERT INTO filler VALUES (zeroblob(200000))")
        checkpoint(writer, path)
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT number FROM orders").fetchall()


def test_commits_that_race_a_checkpoint_are_kept(tmp_path):
    assert orders_after_the_race(tmp_path / "shop", checkpoints.checkpoint) == [(1,), (2,)]


def test_a_plain_checkpoint_loses_them_on_the_releases_that_have_the_bug(tmp_path):
    """The control, which shows that the test above can fail."""

    def plain(database, path):
        database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()

    try:
        is_whole = orders_after_the_race(tmp_path / "shop", plain) == [(1,), (2,)]
    except sqlite3.DatabaseError:  # the file is corrupt
        is_whole = False

    assert is_whole != HAS_THE_BUG


@pytest.fixture
def write_a_megabyte(shop):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL makes its own checkpoints.")
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE filler (bytes)")
        yield lambda: cursor.execute("INSERT INTO filler VALUES (zeroblob(1000000))")
        cursor.execute("DROP TABLE filler")


def log_bytes():
    return Path(f"{connection.settings_dict['NAME']}-wal").stat().st_size


@pytest.mark.parametrize("around", [transaction.atomic, ExitStack, bulk_writing])
def test_the_log_stays_short(write_a_megabyte, around):
    for _ in range(12):
        with around():
            write_a_megabyte()

        assert log_bytes() < LOG_BYTES + 1_100_000


@pytest.mark.parametrize("around", [transaction.atomic, ExitStack, bulk_writing])
def test_the_shop_makes_no_other_checkpoint_than_the_safe_one(
    write_a_megabyte, around, monkeypatch
):
    monkeypatch.setattr(checkpoints, "checkpoint", lambda database, path: None)

    for _ in range(12):
        with around() as batch, batch() if around is bulk_writing else nullcontext():
            write_a_megabyte()

    assert log_bytes() > 12_000_000


def test_a_long_reader_delays_checkpoints_and_fails_no_write(write_a_megabyte):
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as backup:
        backup.executescript("BEGIN; SELECT * FROM filler")
        for _ in range(8):
            write_a_megabyte()
        assert log_bytes() > 8_000_000

    write_a_megabyte()

    assert log_bytes() == LOG_BYTES


def test_bulk_work_makes_its_checkpoints_in_another_thread(write_a_megabyte, monkeypatch):
    threads, real = set(), checkpoints.checkpoint

    def noted(database, path):
        threads.add(threading.current_thread())
        real(database, path)

    monkeypatch.setattr(checkpoints, "checkpoint", noted)

    with bulk_writing() as batch:
        for _ in range(12):
            with batch():
                write_a_megabyte()
        (other,) = wait_for(lambda: threads)

    assert other is not threading.current_thread()
    assert not other.is_alive()


def test_bulk_work_waits_for_a_slow_checkpoint_only_when_the_log_is_long(
    write_a_megabyte, monkeypatch
):
    real, sizes = checkpoints.checkpoint, []

    def slow(database, path):
        wait_for(lambda: log_bytes() > LONGEST_LOG or len(sizes) > 20)
        real(database, path)

    monkeypatch.setattr(checkpoints, "checkpoint", slow)

    with bulk_writing() as batch:
        for _ in range(40):
            with batch():
                write_a_megabyte()
            sizes.append(log_bytes())

    assert 20_000_000 < max(sizes) < LONGEST_LOG + 2_200_000
    assert sizes != sorted(sizes)
