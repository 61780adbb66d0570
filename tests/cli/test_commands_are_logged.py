"""Every command that changes the shop leaves one log entry, in the transaction of its change."""

import sys
from pathlib import Path

import pytest
import typer
from django.db import OperationalError, connection
from typer.testing import CliRunner

from dallah.cli.main import Commands, app
from dallah.shop.accounts.models import LogEntry
from dallah.shop.accounts.tokens import create_token
from tests.support import build
from tests.support.activity_log import fail_after_logging, logged, stored_rows
from tests.support.restoring import put_on_hold

CHANGES = {
    "token create erp": "The API token has been created.",
    "token revoke till": "The API token has been revoked.",
    "import products.csv": "Imported products.",
    "import redirects.csv": "Imported a list of old addresses.",
    "restore --live": "This is now the real shop. What was held is being sent.",
}
ONLY_AN_ENTRY = {
    "export products.csv": "Downloaded all the products.",
    "recover": "A recovery link for this account was made on the server.",
}
# They need PostgreSQL, and their own tests check the entry.
TESTED_ELSEWHERE = {"db", "region", "copy-back"}
# They change nothing in the shop's database, or only serve requests and jobs.
NOT_LOGGED = {
    *("serve", "worker", "backup", "check", "move", "move-files", "theme", "deploy", "cluster"),
    *("doctor", "host", "watch", "plan", "estimate", "lab", "loadtest"),
}


@pytest.fixture
def run(shop, tmp_path, monkeypatch):
    build.product(sku="BN")
    build.staff()
    create_token("till", "owner")
    put_on_hold()
    LogEntry.objects.all().delete()
    monkeypatch.setattr("dallah.infra.database.config.has_schema", lambda: True)
    monkeypatch.chdir(tmp_path)
    Path("products.csv").write_text("sku,name,price\nHL,Cardamom,7\n")
    Path("redirects.csv").write_text("from,sku\n/old-coffee,BN\n")

    def run(command):
        name = command.split()[0]
        typer.main.get_command(app).get_command(None, name)
        module = sys.modules[f"dallah.cli.{Commands.modules[name]}"]
        monkeypatch.setattr(
            module, "open_shop", lambda **_: None
        )  # the test's shop is open already
        return CliRunner().invoke(app, command.split())

    return run


def test_every_command_has_a_decision():
    covered = {command.split()[0] for command in CHANGES | ONLY_AN_ENTRY}

    assert sorted([*covered, *TESTED_ELSEWHERE, *NOT_LOGGED]) == sorted(Commands.modules)


@pytest.mark.parametrize(("command", "sentence"), (CHANGES | ONLY_AN_ENTRY).items())
def test_a_command_leaves_one_entry_and_none_if_it_rolls_back(run, command, sentence):
    if command in CHANGES:
        before = stored_rows()
        with connection.execute_wrapper(fail_after_logging):
            assert isinstance(run(command).exception, OperationalError)
        assert stored_rows() == before

    assert run(command).exit_code == 0

    assert [entry.action for entry in logged()] == [sentence]
    assert LogEntry.objects.get().actor == "command-line"


def test_an_import_is_logged_with_its_counts_and_a_dry_run_is_not(run):
    Path("products.csv").write_text("sku,name,price\nBN,Coffee,5\nHL,Cardamom,7\n")
    run("import products.csv --dry-run")
    run("import products.csv")

    assert [entry.changes for entry in logged()] == [
        [("Name", "بن هرري", "Coffee"), ("Price", "SAR\xa0120.00", "SAR\xa05.00")],
        [("Products added", None, "1"), ("Products updated", None, "1")],
    ]


def test_a_restore_is_logged_in_the_restored_shop(shop):
    put_on_hold()

    [entry] = logged(actor="command-line")
    assert entry.action.startswith("Restored the shop from the backup of ")
