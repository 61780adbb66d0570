import json
import os
import subprocess
import sys

import pytest

HEAVY = "{'django', 'pydantic_settings', 'psycopg', 'dallah.infra'}"
SCRIPT = f"""
import atexit, sys
atexit.register(lambda: print(sorted({HEAVY} & set(sys.modules)), file=sys.stderr))
from dallah.cli.main import main
main()
"""


@pytest.mark.parametrize(
    ("command", "status"),
    [("host", 0), ("plan dallah --memory 1G", 0), ("estimate --daily-users 5", 0), ("estimate", 2)],
)
def test_they_load_no_django_and_make_no_shop(command, status, tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, *command.split(), "--json"],
        cwd=tmp_path,
        env=os.environ | {"DALLAH_DATA": str(tmp_path / "data")},
        capture_output=True,
        text=True,
        timeout=60,
    )

    assert (done.returncode, done.stderr.splitlines()[-1]) == (status, "[]")
    assert ("error" in json.loads(done.stdout)) == bool(status)
    assert list(tmp_path.iterdir()) == []
