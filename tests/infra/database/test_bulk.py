import pytest
from django.db import connection

from dallah.infra.database.bulk import bulk_writing


def checkpoints_at():
    if connection.vendor != "sqlite":
        return None
    with connection.cursor() as cursor:
        return cursor.execute("PRAGMA wal_autocheckpoint").fetchone()[0]


def test_a_failed_run_leaves_checkpoints_on(shop):
    usual = checkpoints_at()

    def fail():
        with bulk_writing():
            raise ValueError(checkpoints_at())

    with pytest.raises(ValueError, match=r"^(0|None)$"):
        fail()

    assert checkpoints_at() == usual != 0
