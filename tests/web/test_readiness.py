import json
import os

import pytest
from typer.testing import CliRunner

from dallah.cli import check
from dallah.cli.main import app
from dallah.infra.alerts import checks
from dallah.infra.backups.status import record
from dallah.infra.settings import SetupError, settings, unknown_settings
from dallah.shop.accounts.models import User
from dallah.web.deploy_checks import readiness
from tests.support import build
from tests.support.alerts import forget_alerts


@pytest.fixture
def run(shop, configure, monkeypatch, tmp_path):
    """Runs `check --deploy` on a shop that is ready."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(check, "open_shop", lambda **_: None)
    monkeypatch.setattr(os, "geteuid", lambda: 999)
    monkeypatch.setattr(checks, "PLENTY", 0)  # whatever this machine's disk holds
    monkeypatch.setattr(readiness, "find_cdn_faults", lambda given: [])  # it has tests of its own
    configure(
        public_url="https://shop.example.com",
        trusted_proxies="127.0.0.1",
        smtp_url="smtp://127.0.0.1:1",
    )
    build.staff("owner")
    forget_alerts()
    return lambda *more: CliRunner().invoke(app, ["check", "--deploy", *more])


def problems(run):
    done = run("--json")
    report = json.loads(done.stdout)
    assert (done.exit_code, report["ok"]) == ((1, False) if report["problems"] else (0, True))
    return [problem["code"] for problem in report["problems"]]


def test_a_ready_shop_passes_with_advice(run):
    advice = [each["code"] for each in json.loads(run("--json").stdout)["advice"]]

    assert problems(run) == []
    assert advice == ["no_off_site_backup", "no_heartbeat", "no_two_step"]
    assert run().stdout.endswith("The shop is ready.\n")


@pytest.mark.parametrize(
    ("changed", "code"),
    [
        ({"public_url": ""}, "public_url"),
        ({"public_url": "http://shop.example.com"}, "public_url"),
        ({"public_url": "https://192.168.1.5"}, "public_url"),
        ({"trusted_proxies": ""}, "no_trusted_proxy"),
        ({"trusted_proxies": "0.0.0.0/0"}, "everyone_trusted"),
        ({"rate_limits": "off"}, "rate_limits_off"),
        ({"smtp_url": ""}, "mail_to_files"),
        ({"backup_keep": "0"}, "backups_off"),
        ({"backup_folder": "not-mounted/backups"}, "backup_folder"),
        ({"smpt_url": "a"}, "unknown_setting"),
    ],
)
def test_each_wrong_setting_is_listed(run, configure, changed, code):
    configure(**changed)

    assert problems(run) == [code]


def test_the_shops_state_is_listed_too(run, monkeypatch):
    User.objects.all().delete()
    record(error="No room.\x1b[2J")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr("django.conf.settings.SECRET_KEY", "changeme")

    assert problems(run) == ["weak_secret_key", "root", "no_owner", "backup"]
    assert "\x1b" not in run("--deploy").stdout


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"mail_service": "hush"}, "MAIL_SERVICE"),
        ({"mail_service": "resend"}, "MAIL_SERVICE_KEY"),
        ({"mail_service": "resend", "mail_service_key": "hush\nhush"}, "MAIL_SERVICE_KEY"),
        ({"mail_service": "resend", "smtp_url": "smtp://a"}, "MAIL_SERVICE"),
        ({"mail_service_url": "http://mail.example"}, "MAIL_SERVICE_URL"),
        ({"alert_emails": "a@example.com,hush"}, "ALERT_EMAILS"),
        ({"alert_language": "fr"}, "ALERT_LANGUAGE"),
        ({"alert_webhook_url": "hooks.example/hush"}, "ALERT_WEBHOOK_URL"),
        ({"heartbeat_url": "https:///hush"}, "HEARTBEAT_URL"),
    ],
)
def test_a_bad_mail_or_alert_setting_is_named_without_its_value(configure, given, named):
    configure(**given)

    with pytest.raises(SetupError, match=f"^DALLAH_{named} must be ") as error:
        settings()

    assert "hush" not in str(error.value)


def test_a_named_settings_file_is_read_and_must_exist(configure, tmp_path):
    file = tmp_path / "dallah.env"
    configure(settings_file=str(file))
    with pytest.raises(SetupError, match=r"Cannot read .*dallah\.env"):
        settings()

    file.write_bytes(b"\xef\xbb\xbfDALLAH_ALERT_LANGUAGE=en\r\nDALLAH_ALERTS=on\r\n")

    assert settings().alert_language == "en"
    assert [warning.split()[0] for warning in unknown_settings()] == ["DALLAH_ALERTS"]
