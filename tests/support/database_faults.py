"""Each database fault, caused for real, and its healthy twin.

with database_server() as server:
    with table_scan(server, healthy=False) as url:
        ...  # `dallah doctor --database URL` should name FAULTS' key for it

A fault is in force when its block begins. Three seconds of samples show any of them.
"""

import threading
import time
from contextlib import ExitStack, contextmanager, suppress

import psycopg

from tests.support.live import wait_for
from tests.support.postgres import Postgres

MAX_CONNECTIONS = 23  # which leaves 20
SECRET = "s3cret-literal"  # in the faults' queries; no output may hold it


@contextmanager
def database_server():
    """With pg_stat_statements loaded, and an unprivileged role, `app`."""
    server = Postgres()
    try:
        server._run("initdb", "-U", "dallah", "-A", "trust", "-E", "UTF8", "--locale=C", "-N")
        with (server.folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"max_connections = {MAX_CONNECTIONS}\nautovacuum = off\n"
                "shared_preload_libraries = 'pg_stat_statements'\n"
            )
        server.start()
        run(server.url("postgres"), "CREATE ROLE app LOGIN")
        yield server
    finally:
        server.remove()


def as_app(url):
    return url.replace("//dallah@", "//app@")


def run(url, *statements):
    """The rows of the last statement."""
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def database(server, *, statements=False):
    """A new database, whose sessions are ended afterwards."""
    url = server.new_database()
    if statements:
        run(url, "CREATE EXTENSION pg_stat_statements")
    try:
        yield url
    finally:
        end_sessions(url)


def end_sessions(url):
    run(
        url,
        "SELECT pg_terminate_backend(pid, 20000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()",
    )


@contextmanager
def repeating(url, statement, pause=0.05):
    """A client that runs `statement` over and over. Leaving ends every session of its database."""

    def repeat(connection):
        with suppress(psycopg.OperationalError), connection:
            while True:
                connection.execute(statement)
                time.sleep(pause)

    thread = threading.Thread(target=repeat, args=[psycopg.connect(url, autocommit=True)])
    thread.start()
    try:
        yield
    finally:
        end_sessions(url)
        thread.join()


@contextmanager
def held(url, *statements):
    """A session that runs `statements`, and then does nothing."""
    connection = psycopg.connect(url, autocommit=True)
    try:
        for statement in statements:
            connection.execute(statement)
        yield connection
    finally:
        connection.close()


@contextmanager
def full_database(server, *, healthy=False):
    """Every ordinary slot is taken. The URL is a superuser's; `as_app(url)` is refused."""
    with database(server) as url, ExitStack() as stack:

        def take_one():
            with suppress(psycopg.OperationalError):  # an earlier session may still be leaving
                return stack.enter_context(held(as_app(url)))

        for _ in range(3 if healthy else MAX_CONNECTIONS - 3):
            wait_for(take_one, what="a free slot")
        yield url


@contextmanager
def idle_transaction(server, *, healthy=False):
    ending = ["COMMIT"] if healthy else []
    with database(server) as url, held(url, "BEGIN", f"SELECT '{SECRET}'", *ending):
        yield url


def make_orders(url):
    run(
        url,
        "CREATE TABLE orders (id int PRIMARY KEY, email text, paid boolean)",
        "INSERT INTO orders SELECT n, n || '@example.com', n % 2 = 0 "
        "FROM generate_series(1, 30000) n",
        "ANALYZE orders",
        "GRANT SELECT ON orders TO app",
    )


@contextmanager
def table_scan(server, *, healthy=False, statements=False):
    with database(server, statements=statements) as url:
        make_orders(url)
        if healthy:
            run(url, "CREATE INDEX ON orders (email)")
        with repeating(url, f"SELECT id FROM orders WHERE paid = true AND email = '{SECRET}'"):
            yield url


@contextmanager
def slow_query(server, *, healthy=False):
    query = f"SELECT pg_sleep({0.001 if healthy else 600}), '{SECRET}'"
    with database(server) as url, repeating(url, query):
        yield url


@contextmanager
def lock_wait(server, *, healthy=False):
    update = f"UPDATE stock SET note = '{SECRET}' WHERE id = 1"
    with database(server) as url:
        run(url, "CREATE TABLE stock AS SELECT 1 AS id, '' AS note")
        with held(url, "BEGIN", update, *(["COMMIT"] if healthy else [])), repeating(url, update):
            yield url


@contextmanager
def standby_of(server):
    standby = Postgres()
    try:
        source = ["-d", server.url("postgres"), "-R", "-N", "-c", "fast"]
        standby._run("pg_basebackup", *source)
        standby.start()
        wait_for(
            lambda: run(
                server.url("postgres"), "SELECT 1 FROM pg_stat_replication WHERE replay_lsn > '0/0'"
            ),
            what="the standby",
        )
        yield standby
    finally:
        standby.remove()


@contextmanager
def lagging_replica(server, *, healthy=False):
    """The URL is the primary's."""
    with database(server) as url, standby_of(server) as standby:
        run(url, "CREATE TABLE visits (at timestamptz)")
        if not healthy:
            run(standby.url("postgres"), "SELECT pg_wal_replay_pause()")
        with repeating(url, "INSERT INTO visits VALUES (now())"):
            yield url


FAULTS = {
    "db_connections": full_database,
    "missing_index": table_scan,
    "slow_queries": slow_query,
    "lock_waits": lock_wait,
    "replica_lag": lagging_replica,
}
