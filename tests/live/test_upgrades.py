import json
import shlex
import signal
import subprocess
from importlib.metadata import version

import pytest

from dallah.infra.database.sqlite_file import connect
from tests.support import altered
from tests.support.archives import ARCHIVE, FORMATS, another_shop

pytestmark = pytest.mark.live

# Rows with deferred checks, then a change to their table: PostgreSQL minds that in one transaction.
EDIT = """migrations.RunSQL([
    "UPDATE orders_order SET note = 'upgraded'",
    "UPDATE catalog_variant SET position = 1",
    "UPDATE catalog_variant SET position = 0",
])"""
WIDEN = 'migrations.RunSQL("ALTER TABLE catalog_variant ADD COLUMN later text")'
FAIL = 'migrations.RunSQL("SELECT nonsense")'
DIE = "migrations.RunPython(lambda *_: os.kill(os.getpid(), 9))"


def state(live):
    return (
        live.sql("SELECT DISTINCT note FROM orders_order"),
        len(live.sql("SELECT * FROM catalog_variant")[0]),
        live.sql("SELECT count(*) FROM django_migrations"),
    )


def test_an_upgrade_is_all_or_nothing_and_older_code_names_the_way_back(live, request):
    live.run("restore", ARCHIVE)
    before = state(live)

    release = altered.later_release(live.folder / "failing", EDIT, WIDEN, FAIL)
    failed = altered.run(live, "serve", "--port", 0, status=1, **release)
    assert "failed at backups.9003_later" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert (state(live), list(live.data.glob("snapshots/*"))) == (before, [])

    release = altered.later_release(live.folder / "dying", EDIT, WIDEN, DIE)
    altered.run(live, "serve", "--port", 0, status=-signal.SIGKILL, **release)
    assert state(live) == before

    release = altered.later_release(live.folder / "sound", EDIT, WIDEN)
    altered.run(live, "backup", "before.tar.gz", **release)  # which upgrades nothing
    assert state(live) == before
    altered.run(live, "check", **release)
    assert state(live)[:2] == ([("upgraded",)], before[1] + 1)

    refusal = live.run("serve", "--port", 0, status=1).stderr
    assert f"a later build of Dallah {version('dallah')} (backups.9001_later)" in refusal
    if request.config.postgres:
        assert "a backup from before it" in refusal
        live.run("restore", "--force", "before.tar.gz")
    else:
        live.run(*shlex.split(refusal.partition("run: dallah ")[2]))
    assert state(live) == before
    assert list(live.data.glob("files/media/*.webp"))


def test_an_older_archive_restores_into_newer_code_whose_schema_older_code_may_serve(live):
    release = altered.later_release(live.folder / "later", WIDEN, compatible=True)

    altered.run(live, "restore", ARCHIVE, **release)

    assert live.sql("SELECT later FROM catalog_variant") == [(None,)]
    live.run("check")
    assert not (live.data / "snapshots").exists()


def test_a_snapshot_for_the_first_release_has_a_margin_and_still_restores_in_place(
    request, tmp_path
):
    shop = another_shop(request, tmp_path / "shop", postgresql=False)
    shop.data.mkdir()
    subprocess.run(
        ["tar", "xzf", FORMATS / "1" / "data-folder.tar.gz", "-C", shop.data], check=True
    )
    counters = (
        "SELECT seq, last, (SELECT count(*) FROM invoices_invoicenumber)"
        " FROM sqlite_sequence, invoices_counter WHERE name = 'orders_orderkey'"
    )
    (before,) = shop.sql(counters)

    shop.run("check")

    (snapshot,) = shop.data.glob("snapshots/*")
    with connect(snapshot) as database:
        assert database.execute(counters).fetchone() == tuple(each + 1000 for each in before)
    assert shop.sql(counters) == [before]
    restored = json.loads(shop.run("restore", "--force", snapshot, "--json").stdout)
    assert (restored["in_place"], restored["live"]) == (True, True)
    shop.run("check")
