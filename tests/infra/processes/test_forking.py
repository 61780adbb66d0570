import subprocess
import sys

import pytest

pytestmark = pytest.mark.live

PROGRAM = """
import sys, time
from pathlib import Path
from dallah.infra.processes.forking import fork
from dallah.infra.processes.supervisor import SupervisedProcess

def first():
    print(Path("/proc/self/cmdline").read_text().strip("\\0").split("\\0")[-1], flush=True)
    raise ZeroDivisionError

command = [sys.executable, "-c", "open('again', 'w')", "its-name"]
child = SupervisedProcess("helper", command)
child.start(fork(first, command))
while not Path("again").exists():
    time.sleep(0.02)
child.ask_to_stop()
child.wait()
print("once")
"""


def test_a_fork_goes_by_its_commands_name_and_is_replaced_by_the_command(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True, timeout=60
    )

    assert done.stdout.split() == ["its-name", "once"]
    assert "ZeroDivisionError" in done.stderr
    assert "The helper exited (1); starting it again." in done.stderr
