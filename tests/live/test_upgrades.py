import shlex
import signal

import pytest

from tests.support import altered
from tests.support.archives import ARCHIVE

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
    assert "backups.9001_later" in refusal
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
