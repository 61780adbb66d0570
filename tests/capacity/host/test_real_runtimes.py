"""What `host` says that a runtime would believe, against the runtime itself in a real cgroup."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from dallah.capacity.proc import tree
from tests.support.cgroups import cgroup
from tests.support.live import DALLAH, wait_for
from tests.support.servers_on_path import nginx_command, program

pytestmark = pytest.mark.live
MIB = 2**20


@pytest.fixture(params=["own", "parent"])
def limited(request):
    """A group under half a CPU and 600 MiB, and `dallah host` as seen for a process in it."""
    with cgroup(cpus=0.5, memory=600 * MIB) as parent:
        if request.param == "own":
            yield parent, host_in(parent)
        else:
            with cgroup(parent=parent) as child:
                yield child, host_in(child)


def host_in(group):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as idle:
        group.add(idle.pid)
        return json.loads(subprocess.check_output([*DALLAH, "host", "--json", f"--pid={idle.pid}"]))


def said(group, *command):
    done = subprocess.run(group.command(command), capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def belief(found, runtime, versions):
    return next(
        r for r in found["runtimes"] if (r["runtime"], r["versions"]) == (runtime, versions)
    )


def test_python_node_java_and_nginx_believe_what_host_says(limited, tmp_path):
    group, found = limited
    assert (found["effective_cpus"], found["memory_limit_bytes"]) == (0.5, 600 * MIB)

    python = said(group, sys.executable, "-S", "-c", "import os; print(os.cpu_count())")
    assert int(python) == belief(found, "Python", "all")["cpus"]

    script = "JSON.stringify([process.versions.uv, os.availableParallelism(), os.cpus().length])"
    libuv, parallelism, cpus = json.loads(said(group, program("node"), "-p", script))
    minor = int(libuv.split(".")[1])
    newer = {49: "1.49–50", 50: "1.49–50", 51: "1.51"}.get(minor, "1.52+")
    versions = f"libuv {'to 1.48' if minor <= 48 else newer}"
    assert parallelism == belief(found, "Node", versions)["cpus"]
    assert cpus == belief(found, "Node", "all")["cpus"]

    java = said(group, program("java"), "-Xlog:gc+init", "-XX:+UseSerialGC", "-version")
    jvm = belief(found, "JVM", "24+" if int(re.search(r'"(\d+)', java)[1]) >= 24 else "11 to 23")
    assert int(re.search(r"(\d+) available", java)[1]) == jvm["cpus"]
    assert int(re.search(r"Memory: (\d+)M", java)[1]) == jvm["memory_bytes"] // MIB

    expected = belief(found, "nginx", "all")["cpus"]
    command = nginx_command(tmp_path, "daemon off; worker_processes auto; events {}")
    with subprocess.Popen(group.command(command)) as nginx:
        try:
            wait_for(lambda: len(tree.family(tree.processes(Path("/")), nginx.pid)) > expected)
        finally:
            nginx.terminate()
    assert len(re.findall(r"start worker process \d", (tmp_path / "log").read_text())) == expected
