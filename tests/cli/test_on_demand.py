import re
import subprocess
import sys

from typer.testing import CliRunner

from dallah.cli.main import Commands, app

SCRIPT = """
import atexit, sys
atexit.register(lambda: print(*sorted(m for m in sys.modules if m.startswith("dallah.cli."))))
from dallah.cli.main import main
main()
"""


def test_only_the_command_asked_for_is_loaded():
    command = [sys.executable, "-c", SCRIPT, "host"]

    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=True)

    assert done.stdout.splitlines()[-1] == "dallah.cli.host dallah.cli.main dallah.cli.on_demand"


def test_help_lists_every_command():
    shown = CliRunner().invoke(app, ["--help"]).output

    assert [name for name in Commands.modules if not re.search(rf"(?m)^\W+{name}  ", shown)] == []


def test_a_misspelt_command_gets_a_suggestion():
    result = CliRunner().invoke(app, ["docter"])

    assert result.exit_code == 2
    assert "'doctor'" in result.output
