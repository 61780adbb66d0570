"""A command that needs a shop makes none where there is none."""

import pytest
from typer.testing import CliRunner

from dallah.cli.main import app
from dallah.infra import settings as operator
from dallah.infra.settings import SetupError


@pytest.mark.parametrize(
    "command",
    [
        *("check", "check --deploy", "export a.csv", "backup", "recover", "token list"),
        *("token revoke a", "deploy owner-link", "deploy test-alert", "db status", "db sums"),
        *("db partition", "db shard --undo", "db archive --before 2020-01", "region status"),
        *("region promote", "region copy-files", "copy-back 127.0.0.1:1"),
    ],
)
@pytest.mark.parametrize("folder", ["missing", "."])
def test_it_is_refused_and_nothing_is_made(command, folder, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DALLAH_DATA", str(tmp_path / folder))
    monkeypatch.setenv("DALLAH_DATABASE_URL", "")
    monkeypatch.setattr("dallah.infra.processes.heap.collect_less_often", lambda: None)
    request.addfinalizer(operator.settings.cache_clear)
    operator.settings.cache_clear()

    with pytest.raises(SetupError, match=r"There is no shop in .* set DALLAH_DATA"):
        CliRunner().invoke(app, command.split(), catch_exceptions=False)

    assert list(tmp_path.iterdir()) == []
