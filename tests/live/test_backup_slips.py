"""Ordinary mistakes with `backup` and `restore`."""

import json
import tarfile

import pytest

from tests.support.archives import ARCHIVE, another_shop

pytestmark = pytest.mark.live


@pytest.fixture
def on_sqlite(request, tmp_path):
    return another_shop(request, tmp_path / "shop", postgresql=False)


def test_a_backup_of_an_empty_shop_or_named_as_if_encrypted_warns(on_sqlite):
    on_sqlite.run("token", "create", "first")

    done = on_sqlite.run("backup", "shop.age", "--json")

    empty, plain = json.loads(done.stdout)["warnings"]
    assert "is empty" in empty
    assert "not encrypted" in plain
    assert empty in done.stderr


def test_slips_are_refused_before_anything_is_made(on_sqlite):
    elsewhere = {"DALLAH_DATABASE_URL": "postgresql://127.0.0.1:1/shop"}

    assert "make it first" in on_sqlite.run("backup", "missing/", status=1).stderr
    assert "FILE is empty" in on_sqlite.run("backup", "", status=2).stderr
    assert "DALLAH_DATA" in on_sqlite.run("backup", "shop.tar.gz", status=1, **elsewhere).stderr
    assert list(on_sqlite.folder.iterdir()) == []


def test_a_snapshot_away_from_its_shop_says_what_it_lacks(on_sqlite):
    with tarfile.open(ARCHIVE) as tar:
        (on_sqlite.folder / "snapshot").write_bytes(tar.extractfile("shop.sqlite3").read())

    assert "Copy secret_key and files/" in on_sqlite.run("restore", "snapshot", status=2).stderr
    on_sqlite.env["DALLAH_SECRET_KEY"] = "the key of the snapshot's shop"
    assert "is on hold" in on_sqlite.run("restore", "snapshot").stdout
    assert json.loads(on_sqlite.run("backup", "b", "--json").stdout)["warnings"] == []
