"""`check --deploy` looks at the real shop's replies through a simulated Cloudflare."""

import json
from contextlib import closing

import httpx
import pytest
from django.db import connection
from typer.testing import CliRunner

from dallah.cli import check
from dallah.cli.main import app
from tests.support.cloudflare import TOKEN, ZONE, Edge

ITS_CODES = ("browsers_", "cdn_", "no_live_reply")


@pytest.fixture
def edge(new_visitor, configure, monkeypatch):
    monkeypatch.setattr(check, "open_shop", lambda **_: None)

    def ask_origin(path):
        with closing(connection):  # this thread's own
            return new_visitor().get(path).headers

    with Edge(ask_origin) as simulator:
        configure(
            public_url=simulator.url,
            cloudflare_url=simulator.url,
            cdn_purge_url=f"cloudflare://{TOKEN}@{ZONE}",
            trusted_proxies="127.0.0.1,173.245.48.0/20",
        )
        yield simulator


def found(kind="problems"):
    report = json.loads(CliRunner().invoke(app, ["check", "--deploy", "--json"]).stdout)
    return [each["code"] for each in report[kind] if each["code"].startswith(ITS_CODES)]


def test_with_its_default_browser_cache_ttl_the_edge_keeps_pages_and_browsers_do_not(edge):
    assert found() == found("advice") == []

    headers = httpx.get(edge.url).headers
    assert headers["CF-Cache-Status"] == "HIT"
    assert headers["Cache-Control"] == "public, no-cache, must-revalidate"


def test_a_rule_that_overrules_the_shop_is_found(edge):
    edge.overrules_origin = True

    assert found() == ["browsers_keep_pages", "cdn_keeps_private_pages"]


def test_an_edge_that_keeps_pages_and_is_neither_purged_nor_trusted_is_found(edge, configure):
    edge.overrules_origin, edge.browser_ttl = True, None
    configure(cdn_purge_url="", trusted_proxies="127.0.0.1")

    assert found() == ["cdn_keeps_private_pages", "cdn_not_purged", "cdn_not_trusted"]


@pytest.mark.parametrize("reply", [(403, {}, b"A challenge"), lambda socket: None])
def test_no_answer_is_said_and_fails_nothing(edge, reply):
    edge.replies["/"] = reply

    assert (found(), found("advice")) == ([], ["no_live_reply"])
