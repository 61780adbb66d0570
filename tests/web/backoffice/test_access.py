import pytest

from dallah.shop.accounts.first_owner import owner_link_path
from dallah.shop.accounts.models import User
from tests.support import build
from tests.web.backoffice.browsing import form_at, press, sign_in

NEW_OWNER = {
    "name": "نورة",
    "email": "Noura@Example.com",
    "password": build.PASSWORD,
    "password_again": build.PASSWORD,
}


def test_the_owner_link_works_once(new_visitor):
    first, second, link = new_visitor(), new_visitor(), owner_link_path()
    late = form_at(second, link)

    created = form_at(first, link).submit(NEW_OWNER)
    again = late.submit(NEW_OWNER | {"email": "other@example.com"})

    assert created.headers["Location"] == "/admin/"
    assert first.get("/admin/").headers["Location"] == "/admin/setup/"
    assert (again.status_code, "dallah serve" in again.text) == (403, True)
    assert list(User.objects.values_list("email", "role")) == [("noura@example.com", "owner")]


@pytest.mark.parametrize(
    ("password", "again", "message"),
    [
        ("short", "short", "كلمة المرور قصيرة"),
        ("1234567890", "1234567890", "شائعة"),
        ("80417395526", "80417395526", "أرقام فقط"),
        (build.PASSWORD, "something else", "غير متطابقتين"),
    ],
)
def test_a_weak_password_is_refused_in_arabic(visitor, password, again, message):
    typed = NEW_OWNER | {"password": password, "password_again": again}

    reply = form_at(visitor, owner_link_path()).submit(typed)

    assert (reply.status_code, message in reply.text, User.objects.count()) == (422, True, 0)


@pytest.mark.parametrize(
    ("asked", "reached"),
    [
        ("/admin/orders/", "/admin/orders/"),
        ("//elsewhere.test/", "/admin/"),
        ("/admin/%0A%00", "/admin/%0A%00"),
    ],
)
def test_signing_in_leads_only_into_the_back_office(visitor, asked, reached):
    build.staff()

    reply = sign_in(visitor, "OWNER@example.com", path=f"/admin/login/?next={asked}")

    assert reply.headers["Location"] == reached


def test_a_user_with_no_role_cannot_sign_in(visitor):
    assert sign_in(visitor, build.staff("").email).status_code == 422


def test_guessing_is_stopped_before_hashing_and_does_not_lock_the_owner_out(
    new_visitor, monkeypatch
):
    build.staff()
    guesser = new_visitor("192.0.2.9")
    guesses = [sign_in(guesser, password="wrong").status_code for _ in range(8)]

    with monkeypatch.context() as patch:
        patch.setattr(User, "check_password", lambda *_: pytest.fail("hashed"))
        stopped = sign_in(guesser)

    assert guesses == [422] * 8
    assert stopped.status_code == 429
    assert 60 < int(stopped.headers["Retry-After"]) <= 113
    assert "حاول مجددًا بعد دقيقتين" in stopped.text
    assert sign_in(new_visitor("192.0.2.10")).status_code == 302


@pytest.mark.parametrize(
    ("allowed", "address", "email"),
    [(30, "192.0.2.1", "user{}@example.com"), (60, "192.0.2.{}", "owner@example.com")],
)
def test_one_address_and_one_account_each_have_a_limit(
    new_visitor, monkeypatch, allowed, address, email
):
    monkeypatch.setattr("django.contrib.auth.authenticate", lambda *_, **__: None)

    replies = [sign_in(new_visitor(address.format(n)), email.format(n)) for n in range(allowed + 1)]

    assert [reply.status_code for reply in replies] == [422] * allowed + [429]


def test_signing_out(owner):
    assert owner.get("/admin/logout/").status_code == 405

    press(owner, "/admin/logout/")

    assert owner.get("/admin/").headers["Location"] == "/admin/login/?next=/admin/"


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(owner, new_visitor):
    other = new_visitor()
    sign_in(other)
    form = form_at(owner, "/admin/password/", "old_password")
    new = {"password": "another long one", "password_again": "another long one"}

    assert form.submit(new | {"old_password": "wrong"}).status_code == 422
    assert form.submit(new | {"old_password": build.PASSWORD}).status_code == 302

    assert User.objects.get().check_password("another long one")
    assert [each.get("/admin/").status_code for each in (owner, other)] == [200, 302]
