import re

import pytest
from standardwebhooks import Webhook

from dallah.shop.webhooks.models import Delivery, Endpoint
from tests.support import build
from tests.support.remote import Remote
from tests.support.stand_in_dns import resolve_to_loopback
from tests.web.backoffice.browsing import form_at, press


def add(owner, **typed):
    usual = {"url": "https://erp.test/hook", "events": ["order.paid"]}
    return form_at(owner, "/admin/webhooks/add/", "url").submit(usual | typed)


def secrets_at(owner, path):
    return re.findall(r"whsec_[\w+/=]+", owner.get(path).text)


def test_a_secret_is_shown_once_and_stored_sealed(owner):
    page = add(owner).headers["Location"]

    first, again = secrets_at(owner, page), secrets_at(owner, page)
    press(owner, f"{page}rotate/")
    rotated, after = secrets_at(owner, page), secrets_at(owner, page)

    assert (len({*first, *rotated}), again, after) == (2, [], [])
    assert "whsec_" not in str(Endpoint.objects.values().get())


def test_a_failed_test_event_is_logged_and_can_be_sent_again(owner, monkeypatch):
    resolve_to_loopback(monkeypatch, "erp.test")
    with Remote() as server:
        page = add(owner, url=f"http://erp.test:{server.port}/hook").headers["Location"]
        [secret] = secrets_at(owner, page)
        press(owner, f"{page}test/")
        build.run_jobs()
        assert "Answer code: 404" in owner.get(f"{page}log/").text
        server.replies["/hook"] = (200, {}, b"")

        press(owner, f"{page}log/{Delivery.objects.get().pk}/")
        build.run_jobs()

    event = Webhook(secret).verify(server.requests[1][3], server.headers[1])
    assert event["type"] == "endpoint.test"
    assert "Received by the system" in owner.get("/admin/webhooks/").text


@pytest.mark.parametrize(
    "typed",
    [
        {"url": "ftp://erp.test/"},
        {"url": "https://user:word@erp.test/"},
        {"url": "erp.test"},
        {"events": []},
        {"events": ["order.eaten"]},
    ],
)
def test_a_wrong_endpoint_is_not_saved(owner, typed):
    assert (add(owner, **typed).status_code, Endpoint.objects.count()) == (422, 0)


def test_an_endpoint_that_is_off_takes_no_test_and_can_be_deleted(owner):
    page = add(owner, enabled=[]).headers["Location"]

    press(owner, f"{page}test/")
    assert "Switch sending on and save first." in owner.get(f"{page}log/").text
    press(owner, f"{page}delete/")

    assert (Delivery.objects.count(), Endpoint.objects.count()) == (0, 0)
