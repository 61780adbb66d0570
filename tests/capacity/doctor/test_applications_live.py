"""The whole doctor on real processes that wait."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from dallah.capacity.doctor.database.discovery import FoundDatabase
from dallah.capacity.doctor.sampling.inspector import _listening
from dallah.capacity.doctor.sampling.peer_names import Backend
from dallah.capacity.proc.files import ROOT
from dallah.capacity.proc.net import Address
from tests.support import faults
from tests.support.database_faults import database_server, run
from tests.support.doctor import codes, examine, examine_as_both

pytestmark = pytest.mark.quiet
APP = faults.PROGRAMS / "waiting_app.py"
PASSWORD = "pa55-of-the-app"


def line_at(where):
    return Path(where["file"]).read_text().splitlines()[where["line"] - 1]


def test_root_gets_the_peer_and_the_line_and_another_user_is_told_of_sudo():
    with faults.running([sys.executable, APP, "calls"]) as pid:
        root, other = examine_as_both("--pid", pid, "--seconds", 2)

    waiting = root["findings"][0]
    assert codes(root) == ["workers_waiting", "requests_queueing"]
    assert waiting["peer"].startswith("127.0.0.1:")
    assert (waiting["where"]["function"], waiting["where"]["call"]) == ("ask", "line.recv")
    assert "# the wait" in line_at(waiting["where"])
    assert "`sudo`" in {each["what"]: each["reason"] for each in other["unknown"]}["stacks"]
    # Its visitors and the slow service are root's too, so their connections cannot be told apart.
    assert "connections" in [each["what"] for each in other["unknown"]]
    assert not any(each["peer"] for each in other["findings"])


def test_the_applications_database_is_entered_and_its_password_is_not_kept(tmp_path, monkeypatch):
    with database_server() as server:
        admin, rules = server.url("postgres"), server.folder / "data/pg_hba.conf"
        rules.write_text(f"host all app 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
        run(admin, f"ALTER ROLE app PASSWORD '{PASSWORD}'", "CREATE EXTENSION pg_stat_statements")
        run(admin, "SELECT pg_reload_conf()")
        env = {"DATABASE_URL": admin.replace("//dallah@", f"//app:{PASSWORD}@")}
        with faults.running([sys.executable, APP, "queries"], env=env) as pid:
            report = examine("--pid", pid, "--seconds", 2, "--record", tmp_path / "recording")
            apart = examine("--pid", pid, "--seconds", 1, "--database", "none")
        monkeypatch.setenv("PGPASSWORD", PASSWORD)  # the doctor's own, which it must not send
        with faults.running(["sh", "-c", "echo ready; unset PGPASSWORD; exec sleep 60"]) as pid:
            found, address = FoundDatabase(ROOT, ExitStack()), Address("127.0.0.1", server.port)
            found.consider([pid], address, Backend("app", "postgres", "idle"), known=True)

    assert (found.probe, found.gap) == (None, "database_login")
    finding = report["findings"][0]
    assert (finding["code"], finding["peer"]) == ("n_plus_one", f"127.0.0.1:{server.port}")
    assert finding["measures"]["query"] == "SELECT pg_sleep(?), ?::int"
    assert PASSWORD not in json.dumps(report) + (tmp_path / "recording").read_text()
    assert (codes(apart)[0], apart["database_examined"]) == ("n_plus_one", False)


def test_nodes_inspector_is_opened_only_when_asked_and_is_closed_again():
    with faults.running([faults.program("node"), faults.PROGRAMS / "sync_call.js"]) as pid:
        unasked = examine("--pid", pid, "--seconds", 0.5)
        log = Path(f"/proc/{pid}/cwd/log").read_text()
        asked = examine("--pid", pid, "--seconds", 2, "--inspect")
        listening = _listening(pid)

    assert "Debugger" not in log
    assert "node_stacks" in [each["what"] for each in unasked["unknown"]]
    where = asked["findings"][0]["where"]
    assert (where["call"], "pbkdf2Sync" in line_at(where)) == ("crypto.pbkdf2Sync", True)
    assert listening == set()
