"""The whole output of `plan`, given to the real program."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dallah.capacity.proc import tree
from tests.support.capacity_cli import as_json, output
from tests.support.live import wait_for
from tests.support.servers_on_path import nginx_command, program

pytestmark = pytest.mark.live

SIZES = ["--cpus 0.25 --memory 400M", "--cpus 2.5 --memory 2G", "--cpus 1024 --memory 4T"]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def values(command):
    return {each["name"]: each["value"] for each in as_json(command)["settings"]}


@pytest.mark.parametrize("size", SIZES)
def test_php_fpm_and_nginx_accept_it(size, tmp_path):
    pool = f"[global]\nerror_log = {tmp_path}/log\n[www]\nuser = nobody\nlisten = {tmp_path}/s\n"
    (tmp_path / "fpm.conf").write_text(pool + output(f"plan php-fpm {size}"))

    fpm = run(program("php-fpm"), "-n", "-tt", "-y", tmp_path / "fpm.conf")
    nginx = run(*nginx_command(tmp_path, output(f"plan nginx {size}")), "-t")

    assert f"pm.max_children = {values(f'plan php-fpm {size}')['pm.max_children']}\n" in fpm
    assert "test is successful" in nginx


@pytest.mark.parametrize("size", SIZES[:2])
def test_node_and_java_obey_it(size):
    node = (
        output(f"plan node {size}")
        + f"{program('node')} -p 'v8.getHeapStatistics().heap_size_limit'"
    )
    java = output(f"plan jvm {size}") + f"{program('java')} -XX:+PrintFlagsFinal -version"

    heap, flags = int(run("sh", "-ec", node)) >> 20, run("sh", "-ec", java)

    asked = int(values(f"plan node {size}")["NODE_OPTIONS"].partition("=")[2])
    assert asked <= heap <= asked + 200  # the young generation comes on top
    jvm = values(f"plan jvm {size}")
    assert int(re.search(r" MaxHeapSize += (\d+)", flags)[1]) >> 20 == int(jvm["Xmx"][:-1])
    assert int(re.search(r"ActiveProcessorCount += (\d+)", flags)[1]) == jvm["ActiveProcessorCount"]


def test_gunicorn_runs_by_it_and_its_workers_are_measured(tmp_path):
    (tmp_path / "gunicorn.conf.py").write_text(output("plan gunicorn --cpus 1 --memory 1G"))
    (tmp_path / "app.py").write_text(
        "import os\nheld = b'x' * 50 * 2**20\n"
        "open(f'{os.getpid()}.ready', 'w').close()\napp = print"
    )
    command = [sys.executable, "-m", "gunicorn", "-b", f"unix:{tmp_path}/s", "app:app"]

    with subprocess.Popen(command, cwd=tmp_path, env={"HOME": str(tmp_path)}) as server:
        try:
            wait_for(lambda: len(list(tmp_path.glob("*.ready"))) == 3)
            family = tree.family(tree.processes(Path("/")), server.pid)
            measured = as_json(f"plan gunicorn --pid {server.pid} --cpus 16 --memory 1G")
        finally:
            server.terminate()

    assert len(family) == 4
    each = re.search(r"at ([\d.]+) MiB each \(measured on 3 processes\)", json.dumps(measured))
    assert 50 < float(each[1]) < 80
    assert 9 <= measured["workers"] <= 15
