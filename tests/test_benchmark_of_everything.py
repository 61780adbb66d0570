"""`benchmarks.everything` leaves nothing out unnoticed, and times no error as a success."""

import json
import os
import subprocess
import sys
from unittest import mock

import httpx
import pytest

from benchmarks.commits import HERE
from benchmarks.everything.bench import check_reply
from benchmarks.everything.cases.base import Request
from benchmarks.everything.cases.registry import REASONS, all_cases, not_measured
from benchmarks.everything.discovery import all_targets
from benchmarks.everything.generate.shop import generate
from benchmarks.everything.ranking import report
from benchmarks.peers.system import WrongReply
from dallah.infra import settings as operator
from dallah.shop.integrity import find_problems
from dallah.shop.orders.models import Order


def test_every_route_command_and_job_has_a_case_or_a_reason():
    """Add the case in `benchmarks/everything/cases`, or the reason in its `registry.py`."""
    assert not_measured() == REASONS


def test_each_kind_of_target_is_found_and_no_case_is_for_one_that_is_gone():
    found = all_targets()

    assert {case.targets[-1] for case in all_cases()} <= found
    assert {"POST /checkout", "GET /admin/log/", "PATCH /api/v1/staff/settings"} <= found
    assert {"dallah token create", "job prune_jobs", "job send_to_zatca"} <= found


def test_the_audit_finds_nothing_wrong_with_a_generated_shop(new_shop):
    with mock.patch.dict(os.environ):
        generate(products=110, orders=700)
    operator.settings.cache_clear()

    assert (Order.objects.count(), list(find_problems())) == (700, [])


@pytest.mark.parametrize(
    "reply",
    [
        httpx.Response(500, text="saved"),
        httpx.Response(200, text="something else"),
        httpx.Response(200, text="saved", headers={"X-Cache": "HIT"}),
        httpx.Response(200, text='saved <p class="notice error">It is not paid.</p>'),
    ],
)
def test_a_wrong_reply_is_not_timed(reply):
    asked = Request(None, "POST", "/admin/orders/bulk/", shows="saved")
    check_reply(asked, httpx.Response(200, text="saved"))

    with pytest.raises(WrongReply):
        check_reply(asked, reply)


def test_the_ranking_puts_the_slowest_first_and_names_what_it_lacks():
    def figures(*times):
        named = zip(("GET /a", "GET /b"), times, strict=True)
        return [{"name": n, "ms": ms, "first_ms": ms, "mb": 0, "stopped": False} for n, ms in named]

    lacking = [{"name": "job x", "reason": "It needs a CDN."}, {"name": "GET /c", "error": "500"}]

    text = "\n".join(report(figures(1, 90), figures(30, 120) + lacking, top=5))

    assert text.index("GET /b") < text.index("GET /a") < text.index("job x") < text.index("GET /c")
    assert "Of 2 requests, 1 take over 100 ms in the large shop, and 1 take over 2 times" in text


@pytest.mark.slow
@pytest.mark.live
def test_it_times_a_page_a_form_a_job_and_a_command(tmp_path):
    names = ["GET /offers", "POST /admin/brands/add/", "job mail_buyer", "dallah token list"]
    options = ["--shops", tmp_path, "--products", "1000", "--json", *(f"--only={n}" for n in names)]

    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.everything", *options],
        cwd=HERE,
        capture_output=True,
        check=True,
    )

    times = {each["name"]: each["ms"] for each in json.loads(done.stdout)["small"]}
    assert [name for name in names if not times[name] > 0] == []
