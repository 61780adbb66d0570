"""An upgrade must not copy or read a large table again and again."""

import re
import shutil
import subprocess
import threading
from collections import Counter

import pytest
from django.db import IntegrityError, connection, models
from django.db.migrations.state import ModelState, ProjectState

from dallah.infra.database import migrate
from dallah.infra.database.sqlite_file import working_in
from dallah.infra.database.upgrade import Upgrade, schema_transaction
from tests.support.archives import FORMATS

pytestmark = pytest.mark.usefixtures("_any_database")


@pytest.fixture
def _any_database(django_db_blocker):
    with django_db_blocker.unblock():
        yield


def test_the_first_releases_orders_are_copied_once_and_a_broken_reference_is_still_found(tmp_path):
    archive = FORMATS / "1" / "data-folder.tar.gz"
    subprocess.run([shutil.which("tar"), "xzf", archive, "-C", tmp_path], check=True)
    statements = []

    def record(execute, sql, *rest):
        statements.append(sql)
        return execute(sql, *rest)

    with working_in(tmp_path / "shop.sqlite3") as old, old.execute_wrapper(record):
        old.disable_constraint_checking()
        old.cursor().execute("UPDATE orders_orderevent SET order_id = 'gone' WHERE rowid = 1")
        with pytest.raises(IntegrityError, match="orders_orderevent"), schema_transaction():
            Upgrade().apply()

    copies = Counter(re.findall(r'INSERT INTO "new__(\w+)"', " ".join(statements)))
    assert (copies["orders_order"], copies["orders_orderline"]) == (1, 0)
    assert statements.count("PRAGMA foreign_key_check") == 1


@pytest.mark.parametrize(
    ("field", "filled", "is_in_place"),
    [
        (models.PositiveIntegerField(default=7), 7, True),
        (models.CharField(max_length=9, blank=True), "", True),
        (models.CharField(max_length=9, db_default="5% it's", default="no"), "5% it's", True),
        (models.JSONField(db_default=[], default=list), [], True),
        (models.BooleanField(db_default=True, db_index=True), True, True),
        (models.IntegerField(default=int), 0, False),
        (models.IntegerField(default=3, null=True), 3, False),
        (models.IntegerField(default=3, unique=True), 3, False),
    ],
)
def test_a_new_column_fills_the_earlier_rows(tmp_path, field, filled, is_in_place):
    def note_with(*fields):
        state = ProjectState()
        key = ("id", models.AutoField(primary_key=True))
        state.add_model(ModelState("scratch", "Note", [key, *fields]))
        return state.apps.get_model("scratch", "Note")

    before, after = note_with(), note_with(("added", field))
    with working_in(tmp_path / "notes.sqlite3") as notes:
        with notes.schema_editor() as editor:
            editor.create_model(before)
        before.objects.create()
        notes.cursor().execute("CREATE INDEX dropped_by_a_rebuild ON scratch_note (id)")

        with notes.schema_editor() as editor:
            editor.add_field(before, after._meta.get_field("added"))

        assert after.objects.get().added == filled
        indexes = connection.introspection.get_constraints(notes.cursor(), "scratch_note")
        assert ("dropped_by_a_rebuild" in indexes) == is_in_place
        assert (field.db_index or field.unique) == any(
            each["columns"] == ["added"] and not each["check"] for each in indexes.values()
        )


def test_a_long_upgrade_says_how_far_it_has_come(db, monkeypatch):
    said, has_spoken = [], threading.Event()

    def slow_step(upgrade, *_, **__):
        upgrade.steps, upgrade.steps_done, upgrade.step = 9, 3, "orders.0004_courier_cash"
        has_spoken.clear()
        has_spoken.wait(10)
        has_spoken.clear()
        has_spoken.wait(10)

    def say(line, **_):
        said.append(line)
        has_spoken.set()

    monkeypatch.setattr(migrate, "PROGRESS_SECONDS", 0.01)
    monkeypatch.setattr(migrate, "_apply", slow_step)
    monkeypatch.setattr(migrate, "print", say, raising=False)
    monkeypatch.setattr(Upgrade, "is_needed", True)

    migrate.migrate()

    assert said[-1] == "Upgrading the database: step 4 of 9 (orders.0004_courier_cash)…"
