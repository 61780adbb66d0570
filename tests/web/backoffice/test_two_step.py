import re
import time

import pyotp
import pytest
from typer.testing import CliRunner

from dallah.cli import recover
from dallah.cli.main import app
from dallah.shop.accounts.models import User
from dallah.shop.accounts.recovery import start_recovery
from dallah.shop.refusal import Conflict
from tests.support import build
from tests.support.activity_log import logged
from tests.web.backoffice.browsing import Form, form_at, press, sign_in

NEW_PASSWORD = {"password": "another long password", "password_again": "another long password"}


def enrol(client, **changes):
    page = client.get("/admin/two-step/")
    phone = pyotp.TOTP(re.search(r"secret=(\w+)", page.text)[1])
    typed = {"code": phone.now(), "old_password": build.PASSWORD} | changes
    reply = Form(client, page, "code").submit(typed)
    return phone, re.findall(r"<code>(\d{4}-\d{4}-\d{4})<", reply.text)


def send_code(client, code, path="/admin/login/code/"):
    return form_at(client, path, "code").submit({"code": code})


@pytest.mark.parametrize("wrong", [{"code": "12345"}, {"old_password": "not it"}])
def test_enrolling_needs_the_password_and_a_code(owner, wrong):
    _, codes = enrol(owner, **wrong)

    assert (codes, User.objects.get().has_two_step) == ([], False)


def test_the_password_alone_gives_no_rights_and_the_code_leads_on(owner, visitor):
    phone, codes = enrol(owner)

    second_step = sign_in(visitor, path="/admin/login/?next=/admin/log/").headers["Location"]
    before = [visitor.get(path).status_code for path in ("/admin/", "/admin/two-step/off/")]
    reply = send_code(visitor, phone.at(time.time() + 30), second_step)

    assert (before, len(codes)) == ([302, 302], 8)
    assert reply.headers["Location"] == "/admin/log/"
    assert [each.get("/admin/log/").status_code for each in (visitor, owner)] == [200, 200]


def test_a_code_without_the_password_is_nothing(owner, visitor):
    _, codes = enrol(owner)
    visitor.get("/admin/login/")

    reply = press(visitor, "/admin/login/code/", code=codes[0])

    assert reply.headers["Location"] == "/admin/login/"


def test_guessing_codes_is_limited_from_any_address(owner, new_visitor):
    _, codes = enrol(owner)
    first, second = new_visitor("192.0.2.7"), new_visitor("192.0.2.8")
    sign_in(first)
    sign_in(second)

    guesses = [send_code(first, "1").status_code for _ in range(10)]

    assert (guesses, send_code(second, codes[0]).status_code) == ([422] * 10, 429)


def test_turning_it_off_needs_the_password(owner):
    enrol(owner)
    form = form_at(owner, "/admin/two-step/off/", "old_password")

    form.submit({"old_password": "not it"})
    press(owner, f"/admin/staff/{User.objects.get().pk}/reset-two-step/")
    still_on = User.objects.get().has_two_step
    form.submit({"old_password": build.PASSWORD})

    user = User.objects.get()
    assert (still_on, user.has_two_step, user.recovery_codes.count()) == (True, False, 0)


def test_an_owner_resets_another_members(owner, signed_in, visitor):
    enrol(signed_in("manager"))

    press(owner, f"/admin/staff/{User.objects.get(role='manager').pk}/reset-two-step/")

    assert sign_in(visitor, "manager@example.com").headers["Location"] == "/admin/"


def test_the_command_lets_a_locked_out_owner_in_once(owner, visitor, new_visitor, monkeypatch):
    enrol(owner)
    locked = [sign_in(visitor, password="wrong").status_code for _ in range(8)][-1]
    monkeypatch.setattr(recover, "open_shop", lambda **_: None)  # the test's shop is open already

    link = re.search(r"/admin/recover/\S+", CliRunner().invoke(app, ["recover"]).output)[0]
    form_at(visitor, link, "password").submit(NEW_PASSWORD)

    user = User.objects.get()
    assert (locked, user.has_two_step) == (429, False)
    assert user.check_password("another long password")
    assert [each.get("/admin/log/").status_code for each in (visitor, owner)] == [200, 302]
    assert new_visitor().get(link).status_code == 403
    assert [entry.action for entry in logged()][-2:] == [
        "A recovery link for this account was made on the server.",
        "Recovered the account with a link made on the server. Signed in.",
    ]


def test_a_recovery_link_expires(owner, visitor, monkeypatch):
    _, link = start_recovery(" Owner@example.com")
    later = time.time() + 31 * 60
    monkeypatch.setattr(time, "time", lambda: later)

    assert visitor.get(link).status_code == 403


@pytest.mark.parametrize("email", [None, "manager@example.com"])
def test_recovery_is_for_one_named_owner(shop, email):
    for name, role in (("a", "owner"), ("b", "owner"), ("manager", "manager")):
        User.objects.create(email=f"{name}@example.com", role=role)

    with pytest.raises(Conflict, match=r": a@example\.com, b@example\.com\."):
        start_recovery(email)
