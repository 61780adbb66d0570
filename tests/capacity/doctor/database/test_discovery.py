import os
from contextlib import ExitStack, nullcontext

import pytest

from dallah.capacity.doctor.database import discovery
from dallah.capacity.doctor.database.discovery import logins_for
from dallah.capacity.doctor.sampling.peer_names import Backend
from dallah.capacity.proc.net import Address
from tests.support.proc_tree import write

DATABASE = Address("10.0.0.5", 5432)


def logins(settings, address=DATABASE, backend=None, known=True):
    found = logins_for(settings, address, backend, known=known)
    return [tuple(each.get(name) for name in ("user", "password", "dbname")) for each in found]


@pytest.mark.parametrize(
    "settings",
    [
        {"DATABASE_URL": "postgres://app:p%40ss@db/shop"},
        {"$3": "--db=postgresql+asyncpg://app:p%40ss@db:5432/shop?sslmode=require"},
        {"DSN": "host=db dbname=shop user=app password='p@ss'"},
        {"DSN": "pgsql:host=db;dbname=shop;user=app", "PGPASSWORD": "p@ss"},
        {"POSTGRES_USER": "app", "POSTGRES_PASSWORD": "p@ss", "POSTGRES_DB": "shop"},
        {"DB_USERNAME": "app", "DB_PASSWORD": "p@ss", "DB_DATABASE": "shop"},
    ],
)
def test_a_login_is_found_however_it_is_written(settings):
    assert logins(settings) == [("app", "p@ss", "shop")]


def test_a_peer_that_is_not_known_to_be_postgresql_gets_only_a_login_with_its_port():
    settings = {"URL": "postgres://app:secret@db:7000/shop", "DB_USER": "app", "DB_PASS": "other"}

    assert logins(settings, Address("10.0.0.5", 8080), known=False) == []
    assert logins(settings, Address("10.0.0.5", 7000), known=False) == [("app", "secret", "shop")]


def test_another_roles_password_is_not_tried_for_the_session_in_use():
    settings = {"ADMIN_URL": "postgres://admin:secret@db/shop"}

    assert logins(settings, backend=Backend("app", "shop", "idle")) == [("app", None, "shop")]


def test_a_containers_password_is_not_sent_to_this_machines_loopback(tmp_path, monkeypatch):
    write(tmp_path, {"proc/7/environ": "DATABASE_URL=postgres://app:secret@localhost/shop"})
    monkeypatch.setattr(discovery, "namespace_of", lambda pid: pid)
    monkeypatch.setattr(discovery, "Probe", lambda _: pytest.fail("It connected."))
    found = discovery.FoundDatabase(tmp_path, ExitStack())

    found.consider([7], Address("127.0.0.1", 5432), None, known=True)

    assert found.gap == "database_login"


@pytest.mark.parametrize(
    ("group", "mode", "is_used"), [(0, 0o640, True), (0, 0o600, False), (5, 0o640, False)]
)
def test_the_shops_settings_serve_only_a_process_that_may_read_them(
    tmp_path, monkeypatch, group, mode, is_used
):
    if os.geteuid():
        pytest.skip("Giving a file away takes root.")
    url = "postgresql://dallah:secret@10.0.0.5/shop"
    write(tmp_path, {"proc/7/environ": "", "dallah.env": f"DALLAH_DATABASE_URL={url}\n"})
    os.chown(tmp_path / "proc/7", 900, 900 + group)
    os.chown(tmp_path / "dallah.env", 0, 900)
    (tmp_path / "dallah.env").chmod(mode)
    monkeypatch.setenv("DALLAH_SETTINGS_FILE", str(tmp_path / "dallah.env"))
    monkeypatch.setattr(discovery, "Probe", nullcontext)
    found = discovery.FoundDatabase(tmp_path, ExitStack())

    found.consider([7], DATABASE, None, known=True)

    assert ("password='secret'" in (found.probe or "")) == is_used
