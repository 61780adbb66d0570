"""Running the measuring commands inside the test's own process."""

import json

from typer.testing import CliRunner

from dallah.cli.main import app


def output(command, status=0):
    """A `UsageError` is raised, as it is before `main` turns it into exit status 2."""
    words = command.split() if isinstance(command, str) else list(map(str, command))
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout


def as_json(command, status=0):
    words = command.split() if isinstance(command, str) else command
    return json.loads(output([*words, "--json"], status))
