"""Each fault of a machine or a process, caused for real, and healthy twins of it.

    with gunicorn(9, cpus=1) as pid:
        ...  # `dallah doctor --pid PID` should name too_many_workers

A fault is in force when its block begins, and everything that it started is gone at the end.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from dallah.capacity.proc import tree
from tests.support.cgroups import cgroup
from tests.support.live import wait_for

PROGRAMS = Path(__file__).parent / "fault_programs"
CPUS = len(os.sched_getaffinity(0))
MIB = 2**20


def program(*names):
    path = f"{os.environ['PATH']}:/usr/sbin"
    found = next(filter(None, (shutil.which(name, path=path) for name in names)), None)
    assert found, f"{names[0]} is missing: install it."
    return found


@contextmanager
def running(command, *, ready=1, children=0, cpus=None, memory=None, nested=False, env=None):
    """Waits for `ready` lines that say so, and for `children`. `nested` limits a parent cgroup."""
    with ExitStack() as stack:
        command = list(map(str, command))
        if cpus or memory:
            group = stack.enter_context(cgroup(cpus=cpus, memory=memory))
            group = stack.enter_context(cgroup(parent=group)) if nested else group
            command = group.command(command)
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        log = Path(folder, "log")
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"HOME": folder, "PYTHONPATH": str(PROGRAMS)} | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=stack.enter_context(log.open("a")),
            stderr=subprocess.STDOUT,
            process_group=0,
        )
        stack.callback(_kill, process)

        def is_ready():
            assert process.poll() is None, log.read_text()
            said = log.read_text().count("ready\n") >= ready
            return said and len(tree.family(tree.processes(Path("/")), process.pid)) > children

        wait_for(is_ready, 120, command)
        time.sleep(0.2)
        yield process.pid


def _kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def threads(kind, count, **limits):
    return running([sys.executable, PROGRAMS / "threads.py", kind, count], **limits)


def python_loop(library, kind, **limits):
    return running([sys.executable, PROGRAMS / "loop.py", library, kind], **limits)


def node_loop(kind, **limits):
    return running([program("node"), PROGRAMS / "loop.js", kind], **limits)


def spinners(count):
    return running(["sh", "-c", "while :; do :; done & " * count + "wait"], ready=0, children=count)


def holding(mib, **limits):
    script = f"import os, time; held = os.urandom(1 << 20) * {mib}; print('ready'); time.sleep(600)"
    return running([sys.executable, "-uc", script], **limits)


def gunicorn(workers, *, worker_mib=0, **limits):
    command = [
        sys.executable,
        "-m",
        "gunicorn",
        "-w",
        workers,
        "-b",
        "unix:socket",
        "site_app:wsgi",
    ]
    return running(command, ready=workers, env={"WORKER_MIB": str(worker_mib)}, **limits)


def uvicorn(workers, **limits):
    options = ["--workers", workers, "--uds", "socket", "--lifespan", "off"]
    return running(
        [sys.executable, "-m", "uvicorn", *options, "site_app:asgi"], ready=workers, **limits
    )


def node_cluster(workers, **limits):
    return running([program("node"), PROGRAMS / "cluster.js", workers], **limits)


@contextmanager
def nginx(workers, **limits):
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "nginx.conf")
        settings.write_text(f"daemon off; worker_processes {workers}; pid pid; events {{}}")
        command = [program("nginx"), "-p", folder, "-e", "stderr", "-c", settings]
        with running(command, ready=0, children=workers, **limits) as pid:
            yield pid


@contextmanager
def php_fpm(workers, **limits):
    with tempfile.TemporaryDirectory() as folder:
        settings = Path(folder, "fpm.conf")
        settings.write_text(
            f"[global]\nerror_log = {folder}/log\n[www]\nlisten = {folder}/socket\n"
            f"pm = static\npm.max_children = {workers}\n"
        )
        binary = program("php-fpm", *(f"php-fpm8.{minor}" for minor in range(6)))
        with running([binary, "-nFRy", settings], ready=0, children=workers, **limits) as pid:
            yield pid
