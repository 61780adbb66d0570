"""Each fault on a real PostgreSQL, beside its healthy twin."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest

from dallah.capacity.doctor.database import Probe, diagnose, drivers
from dallah.capacity.doctor.database import session as sessions
from tests.support import database_faults as faults
from tests.support.database_faults import SECRET, as_app, database, held, repeating, run
from tests.support.live import wait_for
from tests.support.ports import free_port
from tests.support.servers_on_path import program

pytestmark = pytest.mark.live


@pytest.fixture(scope="module")
def server():
    with faults.database_server() as started:
        yield started


@pytest.fixture(autouse=True, params=["psycopg", pytest.param("psycopg2", marks=pytest.mark.slow)])
def driver(request, monkeypatch):
    if request.param == "psycopg2":
        monkeypatch.setattr(drivers, "_psycopg", drivers._psycopg2)


def examine(url, *, until=None, seconds=0.0):
    """Findings by code and unknowns by name, through JSON as a recording would go."""
    samples, end = [], time.monotonic() + (40 if until else seconds)
    with Probe(url) as probe:
        while True:
            samples.append(json.loads(json.dumps(probe.sample())))
            findings, unknown = diagnose(samples)
            by_code = {finding.code: finding.as_json() for finding in findings}
            if until in by_code or time.monotonic() >= end:
                break
            time.sleep(0.3)
    assert SECRET not in json.dumps([samples, by_code])
    assert until is None or until in by_code, samples[-1]
    assert all("\u0600" < f.title.render("ar").strip()[0] < "\u0700" for f in findings)
    return by_code, {each.what for each in unknown} - {"pg_stat_statements"}


def test_a_full_server_is_named_from_inside_and_by_its_refusal(server):
    with faults.full_database(server) as url:
        inside, _ = examine(url)
        refused, unknown = examine(as_app(url))
    with faults.full_database(server, healthy=True) as url:
        assert examine(url) == ({}, set())

    assert inside["db_connections"]["measures"] == {"used": 20, "available": 20, "idle": 20}
    assert "remaining connection slots" in refused["db_connections"]["evidence"]
    assert (refused["db_connections"]["severity"], unknown) == ("critical", {"database"})


def test_a_roles_own_limit_counts_and_an_ordinary_role_can_see_it(server):
    with database(server) as url:
        run(url, "DROP ROLE IF EXISTS small")  # roles outlive the other driver's database
        run(url, "CREATE ROLE small LOGIN CONNECTION LIMIT 1")
        with held(url.replace("//dallah@", "//small@")):
            found, unknown = examine(as_app(url))

    assert (
        "1 of the 1 connections that the role small allows" in found["db_connections"]["evidence"]
    )
    assert unknown == {"db_sessions"}


def test_a_held_row_its_idle_holder_and_what_an_ordinary_role_sees_of_them(server):
    with faults.lock_wait(server) as url:
        examine(url, until="db_connections")
        found, _ = examine(url, until="lock_waits")
        plain, unknown = examine(as_app(url))
        holder = found["lock_waits"]["measures"]["blocking_pid"]
        state = run(url, f"SELECT state FROM pg_stat_activity WHERE pid = {holder}")
    with faults.lock_wait(server, healthy=True) as url:
        assert "db_connections" not in examine(url)[0]
        assert "lock_waits" not in examine(url, seconds=1.3)[0]

    assert (found["lock_waits"]["subject"], state) == ("public.stock", [("idle in transaction",)])
    assert found["db_connections"]["subject"] == "idle in transaction"
    assert "slow_queries" not in found  # the waiter is not to blame
    assert (set(plain), unknown) == ({"lock_waits"}, {"db_sessions"})


def test_a_slow_query_is_caught_running(server):
    with faults.slow_query(server) as url:
        found, _ = examine(url, until="slow_queries")
    with faults.slow_query(server, healthy=True) as url:
        assert "slow_queries" not in examine(url, seconds=1.3)[0]

    assert found["slow_queries"]["measures"]["query"] == "SELECT pg_sleep(?), ?"


def test_pg_stat_statements_shows_one_that_ran_between_samples(server):
    with database(server, statements=True) as url, Probe(url) as probe:
        before = probe.sample()
        run(url, f"SELECT pg_sleep(0.55), '{SECRET}'")
        findings, unknown = diagnose([before, probe.sample()])

    slow = [f for f in findings if f.measures["query"] == "SELECT pg_sleep(?), ?"]
    assert slow[0].measures["ms"] >= 550
    assert unknown == []


def test_a_table_scan_gets_the_index_that_ends_it(server):
    with faults.table_scan(server) as url:
        advised = examine(url, until="missing_index")[0]["missing_index"]["measures"]["sql"]
        plain, _ = examine(as_app(url), until="missing_index")
        run(url, advised)
        used = "SELECT 1 FROM pg_stat_user_tables WHERE idx_scan > 0"
        wait_for(lambda: run(url, used))
        after, _ = examine(url, seconds=1.3)

    assert advised == "CREATE INDEX CONCURRENTLY ON public.orders (email);"
    assert plain["missing_index"]["subject"] == "public.orders"
    assert plain["missing_index"]["measures"]["column"] is None
    assert "missing_index" not in after


def test_an_odd_name_is_quoted_and_a_locked_table_holds_nothing_up(server):
    table = '"Shop"."طلبات"'
    with database(server, statements=True) as url:
        run(
            url,
            'CREATE SCHEMA "Shop"',
            f'CREATE TABLE {table} AS SELECT n::text AS "Ref" FROM generate_series(1, 12000) n',
            f"ANALYZE {table}",
            *[f"SELECT 1 FROM {table} WHERE lower(\"Ref\") = '{SECRET}'"] * 25,
        )
        with held(url, "BEGIN", f"LOCK {table}"):
            found, unknown = examine(url, until="missing_index")
        advised = found["missing_index"]["measures"]["sql"]
        run(url, advised)
        after, _ = examine(url)

    assert advised == f'CREATE INDEX CONCURRENTLY ON {table} (lower("Ref"));'
    assert (unknown, after) == (set(), {})


def test_counting_a_whole_table_is_no_missing_index(server):
    with database(server) as url:
        faults.make_orders(url)
        with repeating(url, "SELECT count(*) FROM orders", pause=0.02):
            wait_for(lambda: run(url, "SELECT 1 FROM pg_stat_user_tables WHERE seq_scan > 25"))
            assert "missing_index" not in examine(url)[0]


@pytest.mark.slow
def test_a_lagging_standby_is_named_from_both_ends(server):
    with database(server) as url, faults.standby_of(server) as standby:
        far = standby.url("postgres")
        run(far, "SELECT pg_wal_replay_pause()")
        run(url, "CREATE TABLE visits ()")
        primary, _ = examine(url, until="replica_lag")
        itself, _ = examine(far, until="replica_lag")
        plain, unknown = examine(as_app(url))
        run(far, "SELECT pg_wal_replay_resume()")
        wait_for(lambda: "replica_lag" not in examine(url)[0])
        assert examine(far)[0] == {}

    assert primary["replica_lag"]["measures"]["seconds"] >= 2
    assert "pg_wal_replay_resume" in itself["replica_lag"]["advice"]
    assert "replica_lag" in unknown
    assert "replica_lag" not in plain


def test_it_cannot_write_and_outlives_a_lost_connection(server):
    with database(server) as url, Probe(url) as probe:
        with pytest.raises(sessions.StatementFailed, match="read-only"):
            probe._session.rows("CREATE TABLE public.t ()")
        faults.end_sessions(url)
        lost, again = probe.sample(), probe.sample()

    assert lost["unavailable"]["kind"] == "unreachable"
    assert ("unavailable" in again, again["unreadable"]) == (False, {})


@contextmanager
def pgbouncer(server, url):
    """In transaction mode, with one server connection for everybody."""
    port = free_port()
    with tempfile.TemporaryDirectory() as name:
        settings = Path(name, "pgbouncer.ini")
        settings.parent.chmod(0o755)
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port} user=dallah\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 1\n"
        )
        user = ["-u", "nobody"] if os.geteuid() == 0 else []
        pooled = url.replace(str(server.port), str(port))

        def is_up():
            with suppress(psycopg.OperationalError):
                return run(pooled, "SELECT 1")

        with subprocess.Popen([program("pgbouncer"), "-q", *user, settings]) as process:
            try:
                wait_for(is_up)
                yield pooled
            finally:
                process.kill()


def test_through_pgbouncer_it_leaves_nothing_set_and_names_an_exhausted_pool(server, monkeypatch):
    with faults.table_scan(server) as url, pgbouncer(server, url) as pooled:
        _, unknown = examine(pooled, until="missing_index")
        left = run(
            pooled,
            "SELECT current_setting('statement_timeout'), count(*) FROM pg_prepared_statements",
        )
        with held(pooled, "BEGIN", "SELECT 1"):
            monkeypatch.setattr(sessions, "ANSWER_SECONDS", 2)
            found, _ = examine(pooled)

    assert (unknown, left) == (set(), [("0", 0)])
    assert found["db_connections"]["measures"] == {"refused": "silent"}
