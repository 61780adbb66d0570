import json
import os
import signal
import subprocess
import sys
import time

import pytest
from typer.testing import CliRunner

from dallah.capacity.doctor.examine import parse_seconds
from dallah.capacity.errors import UsageError
from dallah.cli.main import app
from tests.support import faults
from tests.support.doctor import codes, examine, report_of, start_doctor
from tests.support.live import wait_for
from tests.support.ports import free_port


def test_a_time_may_have_a_unit():
    assert [parse_seconds(t) for t in ("5", ".5", "30m", "1.5 H", "7d")] == [
        5,
        0.5,
        1800,
        5400,
        604800,
    ]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        *((f"--seconds {time}", "half a second to a week") for time in ("0", "8d", "nan", "5x")),
        ("postgresql://app:s3cret@db/shop", "^doctor takes only options; [^:]*$"),
        ("--language fr", "en or ar"),
        ("--replay a --pid 1", "leave out"),
        ("--replay a", "Cannot read a"),
        ("--replay a --html ./a", "overwrite the recording"),
        ("--seconds 7d --html missing/a", "Cannot write"),
        ("--seconds 7d --record .", "not an ordinary file"),
    ],
)
def test_wrong_usage_is_refused_before_any_sampling(arguments, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(UsageError, match=complaint):
        CliRunner().invoke(app, ["doctor", *arguments.split()], catch_exceptions=False)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.live
def test_it_imports_no_django_makes_no_shop_and_does_not_count_itself(tmp_path):
    command = 'exec "$0" -X importtime -m dallah doctor --seconds 0.5 --pid $PPID --json'
    done = subprocess.run(
        ["sh", "-c", f"sh -c '{command}' \"$0\"; true", sys.executable],
        cwd=tmp_path,
        env=os.environ | {"DALLAH_DATA": str(tmp_path / "data")},
        capture_output=True,
        text=True,
    )

    assert [each["name"] for each in json.loads(done.stdout)["services"]] == ["sh"]
    assert "capacity.doctor" in done.stderr
    assert not any(name in done.stderr for name in ("django", "dallah.infra"))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.live
def test_no_password_and_no_escape_reaches_any_output(tmp_path):
    name = r"\x1b[2J\n<b>[red]"
    rename = f"open('/proc/self/comm', 'w').write('{name}')"
    script = f"import time; {rename}; print('ready'); time.sleep(600)"
    secrets = ["pg://a:s3cret@db/x", "-ps3cret", "--password", "s3cret", "KEY=s3cret", "s3cret"]
    record, page = tmp_path / "recording", tmp_path / "page.html"
    with faults.running([sys.executable, "-uc", script, *secrets]) as pid:
        doctor = start_doctor("--pid", pid, "--seconds", 0.5, "--record", record, "--html", page)
        shown, _ = doctor.communicate()

    assert (doctor.returncode, "nothing wrong" in shown, name in shown) == (0, True, True)
    assert "&lt;b&gt;[red]" in page.read_text()
    for output in (shown, record.read_text(), page.read_text()):
        assert "s3cret" not in output
        assert "\x1b" not in output


@pytest.mark.live
def test_a_database_that_cannot_be_reached_keeps_its_password(tmp_path):
    url = f"postgresql://app:s3cret@127.0.0.1:{free_port()}/shop"
    doctor = start_doctor("--database", url, "--record", tmp_path / "recording", "--json")

    said = "".join(doctor.communicate())

    assert (doctor.returncode, "Cannot reach" in said, "s3cret" in said) == (2, True, False)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.live
def test_ctrl_c_still_reports_and_the_replay_agrees(tmp_path):
    record = tmp_path / "recording"
    with faults.nginx(4, cpus=1) as pid:
        doctor = start_doctor("--pid", pid, "--seconds", "7d", "--record", record, "--json")
        wait_for(record.exists)
        time.sleep(0.5)
        doctor.send_signal(signal.SIGINT)
        report = report_of(doctor)

    assert codes(report) == ["too_many_workers"]
    assert examine("--replay", record) == report


@pytest.mark.slow
def test_a_recording_is_readable_after_kill_9(tmp_path):
    record = tmp_path / "recording"
    doctor = start_doctor("--seconds", "7d", "--record", record)
    try:
        wait_for(lambda: record.exists() and record.read_text().count("\n") > 1)
    finally:
        doctor.kill()
        doctor.communicate()

    assert examine("--replay", record)["sampled"]["seconds"] >= 10
