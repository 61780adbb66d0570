"""The longer trials of backing up and restoring."""

import itertools
import os
import pwd
import shutil
import signal

import pytest

from tests.support import altered
from tests.support.archives import ARCHIVE, digests, facts_of
from tests.support.live import wait_for
from tests.support.postgres import Postgres

pytestmark = pytest.mark.slow


def test_a_restore_killed_before_any_of_its_renames_can_be_run_again(live, request):
    live.run("restore", ARCHIVE)
    for step in itertools.count(1):
        live.sql(f"UPDATE orders_order SET note = 'before {step}'")
        earlier = set(live.data.glob("replaced_*"))
        moment = f"os.rename {live.data} {step}"
        first = altered.run(live, "restore", ARCHIVE, "--force", KILL_AT=moment, status=None)
        if first.returncode != -signal.SIGKILL:
            break
        live.run("restore", ARCHIVE, "--force")

        assert live.sql("SELECT DISTINCT note FROM orders_order") == [("",)]
        [kept] = set(live.data.glob("replaced_*")) - earlier
        for folder in (live.data, kept):
            assert digests(folder / "files") == facts_of(ARCHIVE)["files"]
            assert (folder / "secret_key").exists()
        data, live.data = live.data, kept
        schema = f"{kept.name}." if request.config.postgres else ""
        assert live.sql(f"SELECT DISTINCT note FROM {schema}orders_order") == [(f"before {step}",)]
        live.data = data
    assert (first.returncode, step > 7) == (0, True)


def test_a_broken_database_is_replaced_only_by_force_and_is_kept(live):
    live.data.mkdir()
    (live.data / "shop.sqlite3").write_bytes(b"rubbish" * 1000)
    owner = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else os.geteuid()
    os.chown(live.data, owner, -1)

    live.run("restore", ARCHIVE, status=1)
    done = live.run("restore", ARCHIVE, "--force", DALLAH_SECRET_KEY="another")

    assert "DALLAH_SECRET_KEY is not the key of the restored shop" in done.stderr
    [kept] = live.data.glob("replaced_*/shop.sqlite3")
    assert kept.read_bytes() == b"rubbish" * 1000
    assert {path.stat().st_uid for path in live.data.rglob("*") if path != kept} == {owner}
    live.run("check")


def test_the_worker_takes_a_missed_nightly_backup(live):
    live.run("restore", ARCHIVE)
    live.sql(
        "INSERT INTO backups_backupstate (id, watched_since, error, upload_error)"
        " VALUES (1, '2020-01-01 00:00:00', '', '')"
    )

    live.serve("--workers", 1)

    wait_for(lambda: live.sql("SELECT size FROM backups_backupstate") != [(None,)], 120)
    [archive] = (live.data / "backups").iterdir()
    assert live.sql("SELECT size FROM backups_backupstate") == [(archive.stat().st_size,)]


def test_a_shop_that_was_only_started_needs_no_force(live):
    live.serve("--workers", 1).kill()

    live.run("restore", ARCHIVE)

    assert live.sql("SELECT count(*) FROM orders_order") == [(2,)]


def test_a_role_that_may_only_make_tables_backs_up_and_restores(live, request):
    postgres = Postgres()
    request.addfinalizer(postgres.remove)
    postgres.start()
    live.env["DALLAH_DATABASE_URL"] = url = postgres.new_database()
    live.sql("CREATE ROLE humble LOGIN; GRANT CREATE ON SCHEMA public TO humble")
    live.sql("CREATE TABLE neighbour AS SELECT 7 AS n")
    humble = {"DALLAH_DATABASE_URL": url.replace("dallah@", "humble@")}

    live.run("restore", ARCHIVE, **humble)
    live.run("backup", "shop.tar.gz", **humble)
    refused = live.run("restore", "shop.tar.gz", "--force", status=1, **humble)
    assert "GRANT CREATE ON DATABASE" in refused.stderr
    live.run("check", **humble)

    live.sql("GRANT CREATE ON DATABASE shop1 TO humble")
    live.run("restore", "shop.tar.gz", "--force", **humble)
    assert live.sql("SELECT n FROM neighbour") == [(7,)]
    [kept] = live.data.glob("replaced_*")
    shutil.move(kept, live.folder / "kept")
    live.run(  # the manual's way to open what was set aside
        "check",
        DALLAH_DATA="kept",
        DALLAH_DATABASE_URL=f"{humble['DALLAH_DATABASE_URL']}?options=-csearch_path%3D{kept.name}",
    )
    assert not (live.folder / "kept" / "snapshots").exists()
