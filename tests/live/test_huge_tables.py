"""`dallah db`, on servers of its own."""

import json
import subprocess
import tarfile
import threading
import uuid

import psycopg
import pytest

from tests.support import altered, build
from tests.support.archives import ARCHIVE, another_shop
from tests.support.live import DALLAH, LiveShop, wait_for
from tests.support.many_orders import orders_sql
from tests.support.postgres import Postgres
from tests.support.split_tables import AGREED, Citus, Partitioned, skip_without_citus

pytestmark = pytest.mark.slow

LATER = """
from django.db import migrations, models

class Migration(migrations.Migration):
    dependencies = [("orders", "{after}")]
    operations = [
        migrations.AddField("order", "wraps", models.PositiveIntegerField(db_default=3)),
        migrations.AddIndex("order", models.Index(name="by_wraps", fields=["wraps"])),
        migrations.CreateModel("Gift", [
            ("pk", models.CompositePrimaryKey("order_id", "position")),
            ("order", models.ForeignKey("orders.Order", models.CASCADE)),
            ("position", models.PositiveSmallIntegerField()),
        ]),
    ]
"""
MIGRATE = """
import sys
from django.db.migrations import loader
from dallah.cli.main import main
from dallah.shop.orders import migrations
migrations.__path__.append(sys.argv.pop(1))
loader.reload = lambda module: module
main()
"""
CONTENT = "SELECT count(*), sum(hashtextextended(o::text, 0)) FROM orders_order o"
INDEXES = """SELECT indexname FROM pg_indexes
WHERE schemaname = 'public' AND tablename = 'orders_order' ORDER BY 1"""


def _empty_on(request, server, folder, database):
    request.addfinalizer(server.remove)
    server.start()
    shop = LiveShop(folder, database())
    request.addfinalizer(shop.http.close)
    request.addfinalizer(shop.kill)
    shop.server = server
    return shop


def _shop_on(*place):
    shop = _empty_on(*place)
    shop.import_csv("sku,name,price,stock\nA,بن,10,100000\n")
    shop.sql(orders_sql(62, "2024-12-01 00:00+03", "2025-02-01 00:00+03"))  # one each midnight
    return shop


@pytest.fixture
def plain(request, tmp_path):
    server = Postgres()
    return _shop_on(request, server, tmp_path, server.new_database)


@pytest.fixture
def citus(request, tmp_path):
    skip_without_citus()
    server = Citus(workers=3)
    shop = _shop_on(request, server, tmp_path, server.plain_database)
    shop.nodes = [*server.nodes_for(shop.env["DALLAH_DATABASE_URL"]), "--shards", "6"]
    return shop


def db(shop, *arguments, status=0):
    return json.loads(shop.run("db", *arguments, "--json", status=status).stdout)


def refusal(shop, *arguments):
    return db(shop, *arguments, status=1)["error"]["code"]


def kill_halfway(shop, *arguments):
    """It is held at its last table, with the rows of all the others copied."""
    shop.sql(
        """CREATE FUNCTION stall() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
        IF current_query() LIKE 'ALTER TABLE%payments_refund%ADD CONSTRAINT%' THEN
        PERFORM pg_sleep(120); END IF; END $$;
        CREATE EVENT TRIGGER stall ON ddl_command_start EXECUTE FUNCTION stall()"""
    )
    asleep = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    command = [*DALLAH, "db", *arguments, *AGREED]
    with subprocess.Popen(command, cwd=shop.folder, env=shop.env) as process:
        try:
            wait_for(lambda: process.poll() is not None or shop.sql(asleep), 100)
            assert process.poll() is None
        finally:
            process.kill()
    wait_for(lambda: not shop.sql(asleep))
    shop.sql("DROP EVENT TRIGGER stall")


def migrate_later(shop):
    after = shop.sql("SELECT max(name) FROM django_migrations WHERE app = 'orders'")[0][0]
    (shop.folder / "later").mkdir()
    (shop.folder / "later" / "9001_later.py").write_text(LATER.format(after=after))
    command = [DALLAH[0], "-c", MIGRATE, "later", "db", "status"]
    subprocess.run(command, cwd=shop.folder, env=shop.env, check=True, timeout=120)
    assert shop.sql("SELECT DISTINCT wraps FROM orders_order") == [(3,)]
    assert ("by_wraps",) in shop.sql(INDEXES)
    with pytest.raises(psycopg.errors.CheckViolation):
        shop.sql("UPDATE orders_order SET wraps = -1")
    shop.sql("INSERT INTO orders_gift SELECT id, 0 FROM orders_order")


def test_partitioning_is_guarded_survives_a_kill_and_can_be_undone(plain):
    before = plain.sql(CONTENT), plain.sql(INDEXES)
    assert refusal(plain, "partition", "--yes") == "no_fresh_backup"
    plain.run("backup", "before.tar.gz")
    assert "It locks orders_order, " in plain.run("db", "partition", status=1).stdout
    kill_halfway(plain, "partition")
    assert not db(plain, "status")["partitioned"]
    assert (plain.sql(CONTENT), plain.sql(INDEXES)) == before

    assert db(plain, "partition", "--yes")["months"][:2] == ["2024-12", "2025-01"]

    assert plain.sql("SELECT min(number), count(*) FROM orders_order_2025_01") == [(1032, 31)]
    assert (plain.sql(CONTENT), plain.sql(INDEXES)) == before
    plain.run("restore", "--force", "before.tar.gz")
    assert plain.sql("SELECT count(*) FROM orders_order_2025_01") == [(31,)]
    assert not db(plain, "partition", "--undo", *AGREED)["partitioned"]
    assert (plain.sql(CONTENT), plain.sql(INDEXES)) == before


def test_an_order_needs_no_month_and_the_job_gives_it_one(plain):
    month = db(plain, "partition", *AGREED)["months"][2].replace("-", "_")
    for (name,) in plain.sql(
        f"SELECT tablename FROM pg_tables WHERE tablename LIKE '%{month}'"
        " ORDER BY tablename LIKE 'orders_order_2%'"
    ):
        plain.sql(f"ALTER TABLE {name[:-8]} DETACH PARTITION {name}; DROP TABLE {name}")
    job = "'dallah.shop.tables.jobs.make_coming_months'"
    plain.sql(f"INSERT INTO outbox_schedule (task, due_at) VALUES ({job}, now() + '1 day')")

    assert place(plain.serve("--workers", 1)).status_code == 201
    assert plain.sql("SELECT number FROM orders_order_rest") == [(1063,)]

    plain.sql("UPDATE outbox_schedule SET due_at = now()")
    wait_for(lambda: not plain.sql("SELECT 1 FROM orders_order_rest"), 90)
    assert plain.sql(f"SELECT count(*) FROM orders_orderline_{month}") == [(1,)]
    migrate_later(plain)
    assert plain.sql("SELECT count(*) FROM orders_gift_2025_01") == [(31,)]


def place(shop):
    key = uuid.uuid4()
    body = build.order_body("A", phone=f"050{key.int % 10**7:07}")
    return shop.http.post("/api/v1/orders", json=body, headers={"Idempotency-Key": key.hex})


def archive_and_bring_back(shop):
    assert db(shop, "sums") == {"orders": 62}
    before = shop.sql(CONTENT)
    (file,) = db(shop, "archive", "--before", "2025-01", "--yes")["files"]
    assert (file["month"], file["orders"]) == ("2024-12", 31)
    assert shop.sql("SELECT min(number) FROM orders_order") == [(1032,)]
    assert shop.sql("SELECT count(*) FROM invoices_invoice") == [(62,)]
    shop.run("check")
    assert db(shop, "sums") == {"orders": 31}
    yield shop.data / "archives" / file["path"]
    assert db(shop, "archive", "--restore", shop.data / "archives")["archived"] == []
    assert shop.sql(CONTENT) == before
    assert db(shop, "sums") == {"orders": 62}
    shop.run("check")


def test_old_months_leave_and_come_back(plain):
    db(plain, "partition", *AGREED)
    plain.sql("UPDATE orders_order SET status = 'shipped', cash_at_door = 0 WHERE number = 1040")
    assert refusal(plain, "archive", "--before", "2025-02", "--yes") == "orders_still_open"
    december = ("db", "archive", "--before", "2025-01", "--yes")
    altered.run(plain, *december, status=-9, KILL_AT="os.rename orders-2024-12 1")
    assert db(plain, "status")["archived"] == []

    for file in archive_and_bring_back(plain):
        (plain.folder / "bad").write_bytes(file.read_bytes()[:-1] + b"!")
        assert refusal(plain, "archive", "--restore", "bad") == "wrong_archive"
        ((order,),) = plain.sql("SELECT order_id FROM invoices_invoice WHERE number = 1")
        token = plain.staff_headers()
        listed = plain.serve().http.get(f"/api/v1/staff/orders/{order}/invoices", headers=token)
        assert [each["number"] for each in listed.json()["items"]] == [1]
        plain.kill()
        assert plain.run("backup", "with.tar.gz").stderr == ""
        with tarfile.open(plain.folder / "with.tar.gz") as tar:
            assert tar.extractfile(f"archives/{file.name}").read() == file.read_bytes()
        elsewhere = file.rename(plain.folder / file.name)
        assert file.name in plain.run("backup", "without.tar.gz").stderr
        elsewhere.rename(file)
    codes = "SELECT actions -> 0 ->> 'code' FROM accounts_logentry ORDER BY id"
    assert [code for (code,) in plain.sql(codes) if code.startswith("tables.")] == [
        "tables.converted",
        "tables.month_archived",
        "tables.month_unarchived",
    ]


def test_sharding_survives_a_kill_grows_and_can_be_undone(citus):
    before = citus.sql(CONTENT)
    kill_halfway(citus, "shard", *citus.nodes)
    assert (db(citus, "status")["shards"], citus.sql(CONTENT)) == (0, before)

    assert list(db(citus, "shard", *citus.nodes, *AGREED)["nodes"].values()) == [3, 3]
    grown = db(citus, "shard", "--node", citus.server.workers[2].address, "--rebalance", "--yes")

    assert list(grown["nodes"].values()) == [2, 2, 2]
    assert citus.sql(CONTENT) == before
    assert db(citus, "shard", "--undo", *AGREED)["shards"] == 0
    assert citus.sql(CONTENT) == before


def test_on_citus_an_order_commits_in_two_phases_and_a_backup_is_of_one_moment(citus):
    db(citus, "shard", *citus.nodes, *AGREED)
    citus.serve("--workers", 1, DALLAH_RATE_LIMITS="off")
    prepared = "SELECT gid FROM pg_dist_transaction"
    known = set(citus.sql(prepared))
    wait_for(lambda: place(citus).status_code == 201 and set(citus.sql(prepared)) - known, 20)
    stop = threading.Event()

    def buy():
        while not stop.wait(0.02):
            assert place(citus).status_code == 201

    (buyer := threading.Thread(target=buy)).start()
    try:
        citus.run("backup", "busy.tar.gz")
        citus.run("check")
    finally:
        stop.set()
        buyer.join()
    # The control: without the trigger's work, Citus commits in one phase.
    citus.sql(
        "CREATE OR REPLACE FUNCTION dallah_two_phase() RETURNS trigger LANGUAGE plpgsql"
        " AS 'BEGIN RETURN NULL; END'"
    )
    known = set(citus.sql(prepared))
    assert place(citus).status_code == 201
    assert set(citus.sql(prepared)) <= known
    citus.kill()

    citus.run("restore", "--force", "busy.tar.gz")
    citus.run("check")
    assert db(citus, "status")["shards"] == 6
    migrate_later(citus)
    assert citus.sql(
        "SELECT shard_count FROM citus_tables WHERE table_name::text = 'orders_gift'"
    ) == [(6,)]


def move_into(request, target):
    source = another_shop(request, target.folder / "source", postgresql=False)
    source.run("restore", ARCHIVE)
    moved = json.loads(source.run("move", target.env["DALLAH_DATABASE_URL"], "--json").stdout)
    assert moved["rows"]["orders_order"] > 0
    assert target.sql("SELECT count(*) FROM orders_order") == [(moved["rows"]["orders_order"],)]
    target.env["DALLAH_SECRET_KEY"] = (source.data / "secret_key").read_text().strip()
    return db(target, "status")


def test_a_shop_moves_into_partitions(request, tmp_path):
    server = Partitioned()

    assert move_into(request, _empty_on(request, server, tmp_path, server.new_database))["months"]


def test_a_shop_moves_onto_citus(request, tmp_path):
    skip_without_citus()
    server = Citus()

    assert move_into(request, _empty_on(request, server, tmp_path, server.new_database))["shards"]


def test_months_on_citus_are_archived_too(citus):
    db(citus, "partition", *AGREED)
    assert db(citus, "shard", *citus.nodes[:-1], 2, *AGREED)["partitioned"]

    assert len(list(archive_and_bring_back(citus))) == 1
