"""`dallah` as a later release would be, or killed at a chosen moment. Run as a script.

MORE_MIGRATIONS  a folder of migrations that follow those of the `backups` app
KILL_AT          "EVENT TEXT N": `kill -9` at the Nth audit event whose arguments hold TEXT
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

MIGRATION = """
import os
from django.db import migrations

class Migration(migrations.Migration):
    compatible = {compatible}
    dependencies = [("backups", "{after}"), ("catalog", "__latest__"), ("orders", "__latest__")]
    operations = [{operations}]
"""


def later_release(folder, *steps, compatible=False):
    """Write one migration for each of `steps`, which are operations as source."""
    from dallah.infra.backups import migrations

    folder.mkdir(exist_ok=True)
    after = max(path.stem for path in Path(migrations.__path__[0]).glob("0*.py"))
    for number, operations in enumerate(steps, 9001):
        source = MIGRATION.format(compatible=compatible, after=after, operations=operations)
        after = f"{number}_later"
        (folder / f"{after}.py").write_text(source)
    return {"MORE_MIGRATIONS": str(folder)}


def run(live, *arguments, status=0, **env):
    """Like `live.run`. A `status` of `None` accepts any."""
    done = subprocess.run(
        [sys.executable, "-P", __file__, *map(str, arguments)],
        cwd=live.folder,
        env=live.env | env,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert status in (None, done.returncode), done.stdout + done.stderr
    return done


def _kill_at(event, text, count):
    left = int(count)

    def hook(name, arguments):
        nonlocal left
        if name == event and text in str(arguments):
            left -= 1
            if not left:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


if __name__ == "__main__":
    from django.db.migrations import loader

    from dallah.cli.main import main
    from dallah.infra.backups import migrations

    if more := os.environ.get("MORE_MIGRATIONS"):
        migrations.__path__.append(more)
        loader.reload = lambda module: module  # which would forget the added folder
    if moment := os.environ.get("KILL_AT"):
        _kill_at(*moment.split())
    main()
