"""`dallah move`, from the kept shop of the first release into a real PostgreSQL."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support.archives import FORMATS, another_shop, digests, facts_of
from tests.support.build import order_body
from tests.support.database_faults import held, run
from tests.support.live import DALLAH, wait_for
from tests.support.ports import free_port

pytestmark = pytest.mark.live

KEPT = FORMATS / "1" / "data-folder.tar.gz"
SECRET = "s3cret-word"
# No real fault is known to pass the comparison, so the copy is spoiled just before its audit.
SPOILING = """
import runpy
from dallah.cli import move

def spoil_then_audit(audit=move._audit):
    from django.db import connection
    if connection.vendor == "postgresql":
        connection.cursor().execute("UPDATE catalog_stockitem SET quantity = 5")
    return audit()

move._audit = spoil_then_audit
runpy.run_module("dallah", run_name="__main__")
"""


@pytest.fixture
def source(request, tmp_path):
    shop = another_shop(request, tmp_path / "shop", postgresql=False)
    shop.data.mkdir()
    subprocess.run(["tar", "xzf", KEPT, "-C", shop.data], check=True)
    return shop


@pytest.fixture
def url(primary):
    return primary.new_database().replace("dallah@", f"dallah:{SECRET}@")


def move(shop, url, *flags, status=0):
    before = digests(shop.data)
    done = shop.run("move", url, "--json", *flags, status=status)
    assert "cret" not in (done.stdout + done.stderr).replace("secret", "")
    assert digests(shop.data) == {k: v for k, v in before.items() if not k.startswith(".move")}
    report = json.loads(done.stdout)
    return report.get("error", report)


def buy(shop, key):
    reply = shop.http.post("/api/v1/orders", json=order_body("A"), headers={"Idempotency-Key": key})
    return reply.json()


def tables(url):
    return run(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")


@contextmanager
def pgbouncer(primary, url):
    port, folder = free_port(), primary.folder
    (folder / "bouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={primary.port} user=dallah\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        "pool_mode = transaction\ndefault_pool_size = 2\n"
    )
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "PgBouncer is missing: install Debian's pgbouncer."
    command, log = [program, folder / "bouncer.ini"], folder / "bouncer.log"
    with log.open("w") as file, subprocess.Popen(command, stderr=file, **primary._as_user) as ran:
        try:
            wait_for(lambda: "process up" in log.read_text(), what="PgBouncer")
            yield url.replace(f":{primary.port}/", f":{port}/")
        finally:
            ran.kill()


@pytest.mark.slow
def test_a_shop_moves_through_pgbouncer_and_carries_on(source, url, primary):
    run(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET timezone = 'Asia/Riyadh'")
    source.serve("--workers", 1, "--no-worker")
    last = buy(source, "before")
    refused = source.run("move", url, "--json", status=1)
    assert (json.loads(refused.stdout)["error"]["code"], tables(url)) == ("shop_running", [])
    source.kill()  # so the last order is only in SQLite's log
    assert (source.data / "shop.sqlite3-wal").stat().st_size
    wait_for(lambda: subprocess.run(["flock", "-n", source.data, "true"]).returncode == 0)

    with pgbouncer(primary, url) as pooled:
        moved = move(source, pooled)

    assert (moved["rows"]["orders_order"], moved["problems"], moved["trimmed"]) == (3, [], [])
    assert move(source, url, status=1)["code"] == "already_moved"
    source.serve("--workers", 1, "--no-worker", DALLAH_DATABASE_URL=url)
    assert "has orders that" not in source.log
    assert buy(source, "before") == last
    order = buy(source, "after")
    assert int(order["number"]) == int(last["number"]) + 1
    for query in ("هرري", "هررى بن"):
        found = source.http.get("/api/v1/products", params={"q": query}).json()["items"]
        assert [product["slug"] for product in found] == [facts_of(KEPT)["slug"]]
    token = source.run("token", "create", "t", DALLAH_DATABASE_URL=url).stdout.strip()
    staff = {"Authorization": f"Bearer {token}"}
    source.http.post(f"/api/v1/staff/orders/{order['id']}/mark-paid", headers=staff)
    assert run(url, "SELECT number FROM invoices_invoice ORDER BY 1") == [(1,), (2,)]


@pytest.mark.slow
def test_a_killed_move_runs_again_into_a_database_that_was_only_migrated(source, url):
    assert "`dallah move`" in source.run("check", status=2, DALLAH_DATABASE_URL=url).stderr
    source.run("theme", "list", DALLAH_DATABASE_URL=url, DALLAH_DATA=str(source.folder / "new"))
    empty = source.run("check", "--deploy", "--json", status=1, DALLAH_DATABASE_URL=url)
    assert "orders_left_behind" in [each["code"] for each in json.loads(empty.stdout)["problems"]]
    waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    with (
        held(url, "BEGIN", "LOCK orders_order IN ACCESS SHARE MODE"),
        subprocess.Popen([*DALLAH, "move", url], env=source.env, cwd=source.folder) as killed,
    ):
        try:
            wait_for(lambda: run(url, waiting), 120, "the move to begin")
        finally:
            killed.kill()

    assert move(source, url)["rows"]["orders_order"] == 2

    assert not (source.data / ".move").exists()
    run(url, "UPDATE catalog_product SET name = 'edited since'")
    assert move(source, url, status=1)["code"] == "target_has_data"
    assert run(url, "SELECT name FROM catalog_product") == [("edited since",)]


@pytest.mark.slow
def test_unfit_text_is_named_and_trimmed_only_on_request(source, url):
    source.sql("UPDATE catalog_product SET name = printf('%.999c', 'x'), summary = 'a' || char(0)")
    source.sql(r"""UPDATE catalog_product SET options = '["\u0000\ud83d \ud83d\ude00"]'""")
    source.sql("UPDATE catalog_stockitem SET quantity = 5")

    refused = move(source, url, status=1)

    assert (refused["code"], tables(url)) == ("unfit_text", [])
    assert "catalog_product.name of row 1 (999 characters" in refused["message"]
    moved = move(source, url, "--trim")
    assert {each["column"] for each in moved["trimmed"]} == {"name", "summary", "options"}
    assert run(url, "SELECT summary, options FROM catalog_product") == [("a", [" 😀"])]
    assert moved["problems"] == ["Stock of A is 5, but its ledger adds up to 997."]


def test_an_unfit_target_is_refused(source, url):
    run(url, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    run(url, "CREATE TABLE auth_group AS SELECT 1 AS id")
    server = url.rpartition("/")[0]

    assert move(source, f"{server}/latin", status=1)["code"] == "not_utf8"
    assert (move(source, url, status=1)["code"], len(tables(url))) == ("target_has_data", 1)
    assert "does not exist" in move(source, f"{server}/missing", status=2)["message"]
    for wrong in (url.replace("s3", "s3@"), url.replace("s3", "3/"), server, ""):
        assert "URL must be like" in move(source, wrong, status=2)["message"]


@pytest.mark.slow
def test_a_copy_that_fails_its_audit_is_not_kept_and_the_next_move_says_what_to_do(source, url):
    before = digests(source.data)
    command = [sys.executable, "-c", SPOILING, "move", url, "--json"]

    spoiled = subprocess.run(command, env=source.env, capture_output=True, text=True, timeout=120)

    refused = json.loads(spoiled.stdout)["error"]
    assert (spoiled.returncode, refused["code"]) == (1, "audit_failed")
    assert "Stock of A is 5, but its ledger adds up to 997." in refused["message"]
    assert (tables(url), digests(source.data)) == ([], before)

    done = source.run("move", url)

    summary, steps = done.stdout.split("\n\nNext:\n")
    name = url.rpartition("/")[2]
    assert re.match(rf"Copied [\d,]+ rows of \d+ tables into \S+/{name}, in [\d.]+ s", summary)
    assert f"The shop in {source.data} is as it was." in summary
    address, key, files, back = steps.removeprefix("  - ").split("\n  - ")
    assert address.startswith("Set DALLAH_DATABASE_URL")
    assert str(source.data / "secret_key") in key
    assert "dallah move-files" in files
    assert "dallah restore --force FILE" in back
    assert SECRET not in done.stdout + done.stderr
