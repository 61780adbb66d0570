import dataclasses
import re
import uuid
from unittest import mock

import pytest
from django.db import OperationalError
from django.urls import URLResolver, get_resolver

from dallah.shop.accounts.tokens import create_token, revoke_token
from dallah.web.api import orders
from dallah.web.storefront import layout_context, listing
from tests.support import build, shopping
from tests.support.accounts import ask_for_link
from tests.support.html import Page

SAMPLES = dict.fromkeys(("uuid", "uuidstr"), str(uuid.uuid4()))
OPEN_TO_ALL = ("/admin/login/", "/admin/welcome/", "/admin/language/")


def routes(patterns=None, prefix="/"):
    """An address for every URL pattern."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        text = re.sub(r"\(\?P<\w+>[^)]*\)", "1", str(entry.pattern)).strip("^$")
        path = prefix + re.sub(r"<(?:(\w+):)?\w+>", lambda m: SAMPLES.get(m[1], "1"), text)
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, path)
        else:
            yield path


def test_every_back_office_route_refuses_anyone_but_staff(client, shop):
    paths = [p for p in routes() if p.startswith("/admin") and not p.startswith(OPEN_TO_ALL)]
    former = build.staff("manager")
    former.is_active = False
    former.save()
    assert len(paths) > 12

    for user in (None, build.staff(role=""), former):
        for path in paths:
            for send in (client.get, client.post):
                if user:
                    client.force_login(user)
                response = send(path)
                target = response.get("Location", "")
                refused = target.startswith("/admin/login/") or target == "/admin/"
                assert refused or response.status_code in (403, 405), (user, path)


def test_every_staff_api_operation_refuses_anyone_without_a_good_token(visitor):
    revoked = create_token("revoked", "owner")
    revoke_token("revoked")
    expired = create_token("expired", "owner", days=0)
    staff_paths = {path for path in routes() if path.startswith("/api/v1/staff/")}
    described = visitor.get("/api/v1/openapi.json").json()["paths"]
    assert len(staff_paths) == sum(path.startswith("/api/v1/staff/") for path in described) >= 4

    for path in staff_paths:
        for token in (None, "wrong", revoked, expired):
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            statuses = {
                visitor.request(method, path, headers=headers).status_code
                for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
            }
            assert statuses - {405} == {401}, path


@pytest.mark.parametrize("path", ["/", "/cart", "/nowhere", "/admin/login/", "/api/v1/products"])
def test_every_reply_has_a_strict_policy(visitor, path):
    for response in (visitor.get(path), visitor.get(path)):
        policy = response.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self'")
        assert "unsafe" not in policy
        assert response.headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(
    ("settings", "secure"),
    [
        ({}, False),
        ({"trusted_proxies": "10.0.0.0/8"}, False),
        ({"trusted_proxies": "192.0.2.1"}, True),
        ({"public_url": "https://shop.example"}, True),
    ],
)
def test_cookies_are_secure_behind_https(new_visitor, configure, settings, secure):
    configure(**settings)
    visitor = new_visitor("192.0.2.1")
    visitor.headers["X-Forwarded-Proto"] = "https"

    cookies = shopping.add(visitor, build.product().pk).headers.get_list("Set-Cookie")
    cookies += visitor.get("/admin/login/").headers.get_list("Set-Cookie")

    assert ["Secure" in cookie for cookie in cookies] == [secure] * 4


@pytest.mark.parametrize(
    ("peer", "forwarded", "limited"),
    [
        ("198.51.100.7", ["203.0.113.1", "203.0.113.2"], True),  # not our proxy
        ("10.0.0.1", ["203.0.113.1", "203.0.113.2"], False),
        ("10.0.0.1", ["203.0.113.1, 10.0.0.2", "203.0.113.2:4000, 10.0.0.2"], False),
        ("10.0.0.1", ["192.0.2.1, 203.0.113.1", "192.0.2.2, 203.0.113.1"], True),  # forged
        ("10.0.0.1", ["2001:db8::1", "[2001:db8::2]:443"], True),  # one subscriber
    ],
)
def test_forwarded_addresses_count_only_from_trusted_proxies(
    new_visitor, configure, monkeypatch, peer, forwarded, limited
):
    configure(trusted_proxies="10.0.0.0/8")
    monkeypatch.setattr(listing, "SEARCHES", dataclasses.replace(listing.SEARCHES, count=1))
    visitor = new_visitor(peer)

    first, second = (
        visitor.get(f"/search?q={n}", headers={"X-Forwarded-For": address})
        for n, address in enumerate(forwarded)
    )

    assert (first.status_code, second.status_code) == (200, 429 if limited else 200)
    assert ("Retry-After" in second.headers) is limited
    assert visitor.get("/search?q=0").headers["X-Cache"] == "HIT"


def test_checkout_attempts_are_limited(visitor, monkeypatch):
    monkeypatch.setattr(orders, "CHECKOUTS", dataclasses.replace(orders.CHECKOUTS, count=1))

    replies = [
        visitor.post("/api/v1/orders", json=build.order_body("X"), headers={"Idempotency-Key": "k"})
        for _ in range(2)
    ]

    assert [reply.json()["code"] for reply in replies] == ["unknown_sku", "rate_limited"]


@pytest.mark.parametrize("path", ["/api/v1/orders", "/checkout", "/admin/login/"])
def test_a_large_body_is_refused(visitor, path):
    whole = visitor.post(path, content=b"x" * 70_000)
    chunked = visitor.post(path, content=iter([b"x" * 70_000]))

    assert (whole.status_code, chunked.status_code) == (413, 413)
    assert "64 KB" in whole.text


@pytest.mark.parametrize(("path", "status"), [("/admin/", 302), ("/account", 303), ("/cart", 200)])
def test_a_cookie_that_no_database_can_look_up_is_ignored(visitor, path, status):
    cookies = r'sessionid="\000aaaaaaaaaaaa"; cart="\000"'

    assert visitor.get(path, headers={"Cookie": cookies}).status_code == status


def test_a_forged_host_poisons_nobodys_page(visitor):
    visitor.get("/", headers={"Host": "evil.example"})

    assert Page(visitor.get("/")).all("link", rel="canonical")[0]["href"] == "http://shop.test/"


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [(OperationalError("secret"), 503, "المتجر مشغول"), (KeyError("secret"), 500, "حدث خطأ")],
)
def test_a_failure_gets_a_page_that_needs_no_database(visitor, monkeypatch, error, status, said):
    def fail():
        raise error

    monkeypatch.setattr(layout_context, "Tree", fail)

    response = visitor.get("/")

    assert response.status_code == status
    assert said in response.text
    assert "secret" not in response.text
    assert visitor.get("/health").json() == {"status": "ok"}


def test_a_failed_request_is_logged_by_its_route_and_not_its_secret_link(visitor, caplog):
    link = ask_for_link(visitor, "buyer@example.com")

    with mock.patch("dallah.shop.customers.passwords.use_link", side_effect=OperationalError):
        visitor.post(link, data={"name": "a", "password": build.PASSWORD})

    [line] = [each.getMessage() for each in caplog.records if each.name == "django.request"]
    assert line == "Service Unavailable: /en/account/link/<str:token>"


def test_the_apis_schema_is_not_built_again_for_each_stranger(visitor, monkeypatch):
    first = visitor.get("/api/v1/openapi.json").text
    monkeypatch.setattr("ninja.NinjaAPI.get_openapi_schema", None)

    assert visitor.get("/api/v1/openapi.json").text == first
