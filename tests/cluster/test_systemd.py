import json
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from dallah.capacity.errors import UsageError
from dallah.cli.main import app
from dallah.cluster.domain import parse_domain
from dallah.cluster.systemd import systemd_files, warnings_about
from dallah.infra.errors import OperationRefused
from dallah.infra.settings import Settings

SHOP = parse_domain("shop.example.com")


def deploy(folder, *more, domain="shop.example.com"):
    arguments = ["deploy", "systemd", str(folder), "--domain", domain, *more]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Shop.Example.COM", "shop.example.com"),
        (" https://shop.example.com/ ", "shop.example.com"),
        ("example.com.", "example.com"),
        ("متجر.السعودية", "xn--pgbep1f.xn--mgberp4a5d4ar"),
        ("\u202bمتجر.example\u202c", "xn--pgbep1f.example"),
        ("xn--pgbep1f.example", "xn--pgbep1f.example"),
    ],
)
def test_a_domain_is_taken_as_people_copy_it(typed, name):
    assert parse_domain(typed).name == name


@pytest.mark.parametrize(
    "typed",
    [
        *("", "localhost", "192.0.2.1", "*.example.com", "a.com:8443", "a.com/shop", "a..com"),
        *("a.com b.com", "a.com\nb.com", "a.com {", "{$HOME}.com", "a.com;id", "%h.com", "-a.com"),
        *(
            "a.com\x1b[2J",
            "a_b.com",
            "ａ．com／x",
            "xn--.com",
            f"{'a' * 64}.com",
            "a." * 130 + "com",
        ),
    ],
)
def test_anything_else_is_refused_with_nothing_written(tmp_path, typed):
    with pytest.raises(UsageError, match="is not a domain name") as refusal:
        deploy(tmp_path / "out", domain=typed)

    assert str(refusal.value).isprintable()
    assert list(tmp_path.iterdir()) == []


@given(st.text(max_size=6), st.text(max_size=3))
def test_no_domain_holds_a_character_that_configuration_reads(before, after):
    try:
        domain = parse_domain(f"{before}a.com{after}")
    except UsageError:
        return
    assert set(domain.name) <= set("abcdefghijklmnopqrstuvwxyz0123456789.-")


def test_the_settings_trust_the_proxy_and_every_example_is_a_real_setting(tmp_path, monkeypatch):
    monkeypatch.delenv("DALLAH_DATA")

    report = json.loads(deploy(tmp_path, "--json").stdout)

    file = tmp_path / "dallah.env"
    read = Settings(_env_file=file)
    assert (read.public_url, str(read.data)) == (report["url"], "/var/lib/dallah/data")
    assert list(map(str, read.trusted_proxies)) == ["127.0.0.1/32"]
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    examples = [line for line in file.read_text().splitlines() if line.startswith("#DALLAH_")]
    assert {line[8:].partition("=")[0].lower() for line in examples} <= set(Settings.model_fields)
    assert sorted(report["files"]) == sorted(map(str, tmp_path.iterdir()))


def test_an_edited_file_is_replaced_only_by_force(tmp_path):
    deploy(tmp_path)
    assert deploy(tmp_path).exit_code == 0
    (tmp_path / "dallah.env").write_text("DALLAH_SMTP_URL=mine")
    (tmp_path / "Caddyfile").unlink()

    with pytest.raises(OperationRefused, match=r"dallah\.env; name another folder"):
        deploy(tmp_path)

    assert (tmp_path / "dallah.env").read_text() == "DALLAH_SMTP_URL=mine"
    assert not (tmp_path / "Caddyfile").exists()
    deploy(tmp_path, "--force")
    assert "mine" not in (tmp_path / "dallah.env").read_text()


def test_a_file_in_the_folders_place_is_named(tmp_path):
    (tmp_path / "out").touch()

    with pytest.raises(UsageError, match="Cannot write in"):
        deploy(tmp_path / "out")


def test_a_name_with_www_takes_over_the_one_without():
    files = systemd_files(parse_domain("www.a.com"), www=True, port=8000, python=Path("/opt/p"))

    assert "\na.com {\n" in files["Caddyfile"]
    assert "redir https://www.a.com{uri}" in files["Caddyfile"]


def test_a_python_that_the_service_could_not_run_is_pointed_out():
    assert warnings_about(Path("/opt/nowhere/bin/python")) == []
    assert "cannot see /home" in warnings_about(Path("/home/me/.venv/bin/python"))[0]
    with pytest.raises(UsageError, match="a space or a sign"):
        systemd_files(SHOP, www=False, port=8000, python=Path("/opt/my shop/%h/python"))


@pytest.mark.live
def test_systemd_accepts_the_service_and_rates_it_well_confined(tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    deploy(tmp_path)

    # It only warns of a line that it does not understand.
    assert "dallah" not in run("systemd-analyze", "verify", "./dallah.service")
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", "./dallah.service")
    run("sh", "-n", "install.sh")
    assert run("./dallah", "--version") == run(sys.executable, "-m", "dallah", "--version")


def test_shoppers_are_never_passed_to_caddys_own_port():
    with pytest.raises(UsageError, match="another --port"):
        systemd_files(SHOP, www=False, port=2019, python=Path("/opt/p"))


@pytest.mark.parametrize("uid", [0, 1000])
def test_the_doctor_keeps_its_callers_rights_and_gets_the_shops_settings(tmp_path, uid):
    programs = {
        "id": f"echo {uid}",
        "setpriv": "echo as the shop",
        "python": 'echo "$DALLAH_SETTINGS_FILE $*"',
    }
    for name, script in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    wrapper = systemd_files(SHOP, www=False, port=8000, python=tmp_path / "python")["dallah"]

    def said(*arguments):
        command = ["/bin/sh", "-c", wrapper, "dallah", *arguments]
        done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
        return done.stdout.strip()

    assert said("doctor", "--pid", "7") == "/etc/dallah/dallah.env -P -m dallah doctor --pid 7"
    assert said("lab") == "-P -m dallah lab"
    assert said("check") == ("" if uid else "as the shop")
