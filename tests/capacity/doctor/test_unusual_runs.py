"""The report stays true when the process, the file or the terminal is not what was expected."""

import json
import os
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from dallah.capacity.doctor.examine import examine
from dallah.capacity.doctor.recording.entry import Entry
from dallah.capacity.doctor.rules.diagnose import diagnose
from dallah.capacity.doctor.sampling.machine import MachineMeter
from dallah.capacity.doctor.sampling.sampler import Sampler
from dallah.capacity.doctor.sampling.scan import Scan
from dallah.capacity.doctor.summary import summarise
from dallah.capacity.doctor.window import Service, Traffic
from dallah.capacity.errors import UsageError
from dallah.capacity.health.doctor_findings import add_shop_findings
from dallah.cli.main import app
from tests.support.capacity_cli import output
from tests.support.live import wait_for
from tests.support.recorded_applications import recorded, write_recording
from tests.support.windows import host

APPLICATION = """
import os, pathlib
pathlib.Path(f"{os.getpid()}.worker").touch()
def app(environ, start): ...
"""


def shown(*arguments):
    done = CliRunner().invoke(app, ["doctor", *map(str, arguments)], catch_exceptions=False)
    return " ".join(done.stdout.split())


def healthy(**changes):
    return replace(recorded("express-pool-released"), **changes)


def unknown(summary):
    return {each.what: str(each.reason) for each in summary.unknown}


def after_a_second(monkeypatch, action):
    refreshed = Scan.refreshed

    def then_act(*arguments):
        monkeypatch.setattr(Scan, "refreshed", refreshed)
        scan = refreshed(*arguments)
        action()
        return scan

    monkeypatch.setattr(Scan, "refreshed", then_act)


@pytest.fixture
def server(tmp_path):
    """A Gunicorn's main process, and the ids of its two workers."""
    (tmp_path / "idle.py").write_text(APPLICATION)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        number = listener.fileno()
        command = [sys.executable, "-m", "gunicorn", "-w2", f"-bfd://{number}", "idle:app"]
        master = subprocess.Popen(command, cwd=tmp_path, pass_fds=[number], process_group=0)
    with master:
        try:
            wait_for(lambda: len(list(tmp_path.glob("*.worker"))) == 2)
            yield master, sorted(int(each.stem) for each in tmp_path.glob("*.worker"))
        finally:
            if master.returncode is None:
                os.killpg(master.pid, signal.SIGKILL)


@pytest.mark.live
def test_what_was_seen_before_a_server_died_is_kept(server, monkeypatch):
    master, _ = server
    after_a_second(monkeypatch, lambda: os.killpg(master.pid, signal.SIGKILL))

    summary = examine(14, master.pid, "none", None)

    assert summary.ended
    assert [(each.processes, bool(each.address)) for each in summary.services] == [(3, True)]


@pytest.mark.live
def test_workers_that_were_replaced_are_mentioned(server, monkeypatch):
    master, workers = server
    after_a_second(monkeypatch, lambda: [os.kill(each, signal.SIGKILL) for each in workers])

    assert "workers_replaced" in unknown(examine(2.5, master.pid, "none", None))


@pytest.mark.live
def test_a_worker_leads_to_its_main_process(server):
    master, workers = server

    assert f"--pid {master.pid}" in unknown(examine(0.5, workers[0], "none", None))["other_workers"]
    assert "other_workers" not in unknown(examine(0.5, master.pid, "none", None))


@pytest.mark.live
def test_a_suspended_worker_is_named_and_replayed(server, tmp_path):
    master, workers = server
    os.kill(workers[0], signal.SIGSTOP)

    examine(0.5, master.pid, "none", tmp_path / "kept")

    assert f"`kill -CONT {workers[0]}`" in shown("--replay", tmp_path / "kept")


@pytest.mark.parametrize(("cores", "advice"), [(0.01, "a blocking call"), (0.6, "--workers 2")])
def test_a_loop_that_uses_no_cpu_is_not_told_to_compute_less(cores, advice):
    traffic = Traffic(address="127.0.0.1:80", rate=5, pending=4, unread=3, request_ms=800)
    service = Service(
        name="uvicorn",
        pid=7,
        server="uvicorn",
        model="loop",
        opaque=True,
        cores=cores,
        effective_cpus=2,
        traffic=traffic,
    )

    findings, _ = diagnose(healthy(services=[service]))

    assert advice in str(next(each for each in findings if each.code == "requests_queueing").advice)


def test_a_finding_is_not_gone_because_the_process_is(tmp_path):
    before = write_recording(tmp_path / "before", recorded("express-pool-held-across-call"))
    after = write_recording(tmp_path / "after", healthy(services=[], gaps=["ended"]))

    text = shown("--replay", after, "--compare", before)

    assert "Nothing can be compared" in text
    assert not any(each in text for each in ("Gone", "no finding then", "seen to listen"))


def test_a_process_that_serves_nothing_is_not_simply_called_healthy(tmp_path):
    window = healthy(pid=7, services=[Service(name="sleep", pid=7, cores=0.02)], database=[])
    long = replace(window, seconds=600, host=host(seconds=600))

    text = shown("--replay", write_recording(tmp_path / "kept", long))

    assert "saw no server in this process" in text
    assert "of the whole machine. The process examined and its children used 0.02 cores" in text
    assert "`--pid` finds" not in text


def test_several_ids_and_a_truncated_recording_are_called_what_they_are(tmp_path):
    kept = write_recording(tmp_path / "kept", healthy())
    kept.write_bytes(kept.read_bytes()[:300])

    with pytest.raises(UsageError, match="cut short in its first sample"):
        shown("--replay", kept)
    with pytest.raises(UsageError, match="--pid takes one process"):
        shown("--pid", os.getpid(), os.getpid())


@pytest.mark.live
def test_output_that_is_closed_full_or_not_utf_8(tmp_path):
    kept = write_recording(tmp_path / "kept", healthy())

    def run(target, *options):
        command = [sys.executable, "-m", "dallah", "doctor", "--replay", kept, *options]
        environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
        return subprocess.run(command, stdout=target, stderr=subprocess.PIPE, env=environment)

    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as closed, open("/dev/full", "w") as full:  # noqa: PTH123
        unread, unwritten = run(closed), run(full)

    assert (unread.returncode, unread.stderr) == (0, b"")
    assert (unwritten.returncode, unwritten.stderr[:23]) == (2, b"Cannot print the report")
    assert run(subprocess.PIPE).stdout.isascii()
    assert json.loads(run(subprocess.PIPE, "--json", "--language", "ar").stdout)["services"]


@pytest.mark.live
def test_ctrl_c_at_once_is_too_short_to_tell_also_in_a_replay(tmp_path, monkeypatch):
    finish = MachineMeter.finish
    busy = host(cpus=2, seconds=1, busy=2, running=9)
    monkeypatch.setattr(MachineMeter, "finish", lambda *given: finish(*given) and busy)
    monkeypatch.setattr(Sampler, "_look_until", lambda *_: signal.raise_signal(signal.SIGINT))

    with subprocess.Popen(["sleep", "60"]) as process:
        try:
            live = output(["doctor", "--pid", process.pid, "--record", tmp_path / "kept"], 2)
        finally:
            process.kill()

    assert "too short to tell" in live
    assert "nothing wrong" not in live
    assert "too short to tell" in output(["doctor", "--replay", tmp_path / "kept"], 2)


def test_a_shops_settings_that_cannot_be_read_are_not_passed_over(tmp_path, monkeypatch):
    monkeypatch.delenv("DALLAH_DATA")
    monkeypatch.setenv("DALLAH_SETTINGS_FILE", str(tmp_path / "out-of-reach"))

    summary = add_shop_findings(summarise([Entry(window=healthy())], recorded=False))

    assert "`sudo`" in unknown(summary)["shop"]


def test_the_report_fits_a_narrow_terminal(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")

    text = output(["doctor", "--replay", write_recording(tmp_path / "kept", healthy())])

    assert "Cores used: " in text
    assert max(map(len, text.splitlines())) <= 40
