"""The limits of `infra.database.postgresql`, on a server of their own."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
from django.db import DataError, OperationalError
from django.db.utils import ConnectionHandler

from dallah.cluster.local.database import PgBouncer, Primary
from dallah.cluster.local.supervisor import Supervisor
from dallah.infra.database.config import databases
from dallah.infra.database.postgresql.base import MOST_CURSORS
from dallah.infra.database.time_limits import REQUEST, Limits, limited
from tests.support import build
from tests.support.database_faults import run
from tests.support.live import LiveShop, wait_for
from tests.support.postgres import Postgres
from tests.support.together import together

pytestmark = pytest.mark.live

WIDE = Limits(pool=20, statement=20, lock=20, idle=20)


@pytest.fixture
def url(primary):
    made = primary.new_database()
    run(made, "CREATE TABLE stock (n int)", "INSERT INTO stock VALUES (1)")
    return made


@pytest.fixture
def connect(url, configure, django_db_blocker):
    configure(database_url=url)
    config, made = databases()["default"], []
    config["OPTIONS"]["pool"]["max_size"] = 3

    def connection():
        made.append(ConnectionHandler({"default": {}, "trial": config})["trial"])
        return made[-1]

    with django_db_blocker.unblock():
        yield connection
        for each in made:
            each.close()
        made[0].close_pool()


def ask(connection, statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchone()[0] if cursor.description else None


def test_a_slow_statement_is_ended_on_the_server_too(connect, url):
    with limited(WIDE._replace(statement=0.1)), pytest.raises(OperationalError, match="no answer"):
        ask(connect(), "SELECT pg_sleep(100)")

    asleep = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    wait_for(lambda: not run(url, asleep), what="the statement to end")


def test_a_frozen_server_is_given_up_on(connect):
    connection = connect()
    backend = ask(connection, "SELECT pg_backend_pid()")
    os.kill(backend, signal.SIGSTOP)
    try:
        with limited(WIDE._replace(statement=0.1)), pytest.raises(OperationalError):
            ask(connection, "SELECT 1")
    finally:
        os.kill(backend, signal.SIGCONT)

    connection.close()
    assert ask(connection, "SELECT 1") == 1


def test_a_lock_is_waited_for_only_so_long_and_the_session_keeps_no_setting(connect):
    holder, waiter = connect(), connect()
    holder.set_autocommit(False)
    ask(holder, "UPDATE stock SET n = 2")

    with limited(WIDE._replace(lock=0.1)), pytest.raises(OperationalError, match="lock timeout"):
        waiter.set_autocommit(False) or ask(waiter, "UPDATE stock SET n = 3")

    waiter.rollback()
    assert ask(waiter, "SHOW lock_timeout") == "0"


def test_a_repeated_statement_is_right_after_an_error_and_with_other_types(connect):
    connection, divide = connect(), "SELECT 6 / %s"
    for _ in range(4):
        assert connection.run_repeated(divide, [2]) == ([(3,)], 1)
    with pytest.raises(DataError):
        connection.run_repeated(divide, [0])

    answers = [connection.run_repeated(divide, [n]).rows for n in (2**40, 0.5, None, 3)]
    assert answers == [[(0,)], [(12.0,)], [(None,)], [(2,)]]
    assert connection.run_repeated("UPDATE stock SET n = %s", [5]) == ([], 1)


def test_a_connection_keeps_few_cursors_and_no_large_result(connect):
    connection = connect()
    for number in range(MOST_CURSORS + 5):
        connection.run_repeated(f"SELECT {number}", [])
    assert len(connection.run_repeated("SELECT generate_series(1, 1000)", []).rows) == 1000

    assert list(connection.connection.cursors) == [f"SELECT {n + 5}" for n in range(MOST_CURSORS)]


def test_a_frozen_instance_loses_its_locks(connect):
    frozen, other = connect(), connect()
    with limited(WIDE._replace(idle=0.2)):
        frozen.set_autocommit(False)
        ask(frozen, "SET LOCAL application_name = 'frozen'; UPDATE stock SET n = 100")

    with limited(WIDE):
        assert ask(other, "UPDATE stock SET n = n + 1 RETURNING n") == 2
    with pytest.raises(OperationalError):
        frozen.commit()


def test_the_first_request_after_a_restart_works(connect, primary):
    connections = [connect() for _ in range(3)]
    for each in connections:
        ask(each, "SELECT 1")
    for each in connections:
        each.close()

    primary.crash()
    with limited(WIDE._replace(pool=0.3)), pytest.raises(OperationalError):
        ask(connections[0], "SELECT 1")
    time.sleep(1.5)  # the pool has stopped trying by itself
    primary.start()

    with limited(WIDE):
        assert ask(connections[0], "SELECT 1") == 1


def test_a_pool_that_is_full_but_moving_is_waited_for(connect):
    busy, waiter = [connect() for _ in range(3)], connect()
    for each in busy:
        ask(each, "SELECT 1")
        each.inc_thread_sharing()

    def work():
        with limited(REQUEST):
            for _ in range(25):
                ask(busy[0], "SELECT pg_sleep(0.1)")
        busy[0].close()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        with limited(REQUEST):
            assert ask(waiter, "SELECT 1") == 1
    finally:
        thread.join()


def test_a_full_pool_gives_503_while_cached_pages_go_on(live, primary):
    url = live.env["DALLAH_DATABASE_URL"] = primary.new_database()
    live.import_csv("sku,name,price,stock\nBN-500,بن,120,50\n")
    live.serve("--workers", 1, "--no-worker", DALLAH_RATE_LIMITS="off")
    live.http.get("/")
    refused = []

    def order(number):
        if number == 0:  # holds the stock until the pool has been seen full
            with ExitStack() as stack:
                stack.callback(holder.close)
                wait_for(lambda: refused, what="a refusal")
                return live.http.get("/")
        reply = live.http.post(
            "/api/v1/orders",
            json=build.order_body("BN-500"),
            headers={"Idempotency-Key": f"key-number-{number}"},
        )
        if reply.status_code != 201:
            refused.append(reply)
        return reply

    holder = psycopg.connect(url)
    holder.execute("SELECT * FROM catalog_stockitem FOR UPDATE")
    page, *orders = together(14, order)

    assert page.headers["X-Cache"] == "HIT"
    assert {(r.status_code, r.headers["Retry-After"]) for r in refused} == {(503, "5")}
    assert "couldn't get a connection" in live.log
    assert live.sql("SELECT count(*) FROM orders_order") == [(len(orders) - len(refused),)]
    for setting in ("DALLAH_SECRET_KEY", "DALLAH_STORAGE_URL", "DALLAH_CACHE_URL"):
        assert f"(set {setting})" in live.log


@pytest.mark.parametrize("pooled", [False, True])
def test_repeats_are_prepared_only_with_no_pooler_between(configure, django_db_blocker, pooled):
    with Supervisor() as supervisor, django_db_blocker.unblock():
        server = Primary(supervisor, 20).start()
        server.set_up()
        server = PgBouncer(supervisor, server).start() if pooled else server
        configure(database_url=server.settings()["DALLAH_DATABASE_URL"])
        connection = ConnectionHandler({"default": {}, "trial": databases()["default"]})["trial"]
        try:
            for number in range(5):
                result = connection.run_repeated("SELECT %s::text", [str(number)])
                assert result == ([(str(number),)], 1)
                ask(connection, "SELECT 'through Django'")
            prepared = ask(connection, "SELECT array_agg(statement) FROM pg_prepared_statements")
        finally:
            connection.close()
            connection.close_pool()

    assert prepared == (None if pooled else ["SELECT $1::text"])


def test_a_repeated_order_is_not_acknowledged_while_no_standby_has_it(tmp_path):
    server = Postgres()
    server.start()
    shop = LiveShop(tmp_path, server.new_database())

    def order():
        headers = {"Idempotency-Key": "k" * 20}
        return shop.http.post("/api/v1/orders", json=build.order_body("A"), headers=headers)

    def want_standby(name):
        changes = f"ALTER SYSTEM SET synchronous_standby_names = '{name}'"
        run(server.url("postgres"), changes, "SELECT pg_reload_conf()")

    try:
        shop.import_csv("sku,name,price\nA,Beans,10\n")
        first = shop.serve("--workers", 1, "--no-worker") and order()
        want_standby("absent")
        time.sleep(0.5)  # for the checkpointer, which tells the other processes
        with ThreadPoolExecutor() as pool:
            repeat = pool.submit(order)
            waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
            wait_for(lambda: shop.sql(waiting), 20, "the repeat to wait")
            assert not repeat.done()
            want_standby("")

        assert repeat.result().json()["id"] == first.json()["id"]
    finally:
        shop.kill()
        shop.http.close()
        server.remove()
