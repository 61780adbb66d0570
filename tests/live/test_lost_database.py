"""A lost or damaged database is refused, with a way out that works."""

import json
import shutil

import pytest

from tests.support.archives import ARCHIVE, another_shop, digests

pytestmark = [pytest.mark.live, pytest.mark.slow]


def lose_database(live, how):
    if live.env["DALLAH_DATABASE_URL"]:
        live.sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return
    for path in live.data.glob("shop.sqlite3*"):
        path.unlink()
    if how == "empty":
        (live.data / "shop.sqlite3").touch()
    elif how == "without tables":  # as a running process leaves it when it connects again
        live.sql("PRAGMA journal_mode=WAL")


def test_a_used_folder_without_its_database_is_refused_until_it_is_restored(live):
    live.run("restore", ARCHIVE, "--live")
    archive = json.loads(live.run("backup", "--json").stdout)["file"]
    kept, orders = digests(live.data / "backups"), live.sql("SELECT id FROM orders_order")
    shutil.rmtree(live.data / "run")  # an earlier release left no marker

    for how, command in (
        ("missing", ["serve", "--port", 0]),
        ("empty", ["backup"]),
        ("without tables", ["check"]),
    ):
        lose_database(live, how)
        said = live.run(*command, status=2).stderr
        assert "dallah restore BACKUP.tar.gz --live" in said
        assert "To start a new shop on purpose" in said

    assert digests(live.data / "backups") == kept
    live.run("restore", archive, "--live")
    live.run("check")
    assert sorted(live.sql("SELECT id FROM orders_order")) == sorted(orders)


def test_an_interrupted_first_start_goes_on_and_then_the_folder_counts_as_used(live):
    live.data.mkdir()
    (live.data / "secret_key").write_text("k" * 64)
    lose_database(live, "without tables")

    live.run("token", "create", "first")

    lose_database(live, "missing")
    assert "A shop has used" in live.run("check", status=2).stderr


def test_a_damaged_database_points_to_restore(request, tmp_path):
    shop = another_shop(request, tmp_path / "shop", postgresql=False)
    shop.run("restore", ARCHIVE)
    path = shop.data / "shop.sqlite3"
    ((page,),) = shop.sql("SELECT rootpage FROM sqlite_master WHERE name = 'orders_order'")

    for offset in ((page - 1) * 4096, 0):
        with path.open("r+b") as file:
            file.seek(offset)
            file.write(b"\xff" * 4096)
        assert "dallah restore BACKUP.tar.gz --force" in shop.run("check", status=2).stderr

    shop.run("restore", ARCHIVE, "--force", "--live")
    shop.run("check")
