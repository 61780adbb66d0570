import sys

import pytest

from dallah.infra.settings import SetupError
from dallah.shop.messaging.channels import CHANNELS
from dallah.shop.messaging.editing import save_channel
from dallah.shop.orders.events import record
from dallah.shop.orders.models import OrderEvent
from dallah.shop.orders.notifications import ENTRY_POINTS
from dallah.web.server.preload import preload
from tests.support import build
from tests.support.channels.steps import PHONE, phone_order
from tests.support.packages import Package

SMS = """
from dallah.infra.providers import Credential
from dallah.shop.messaging.channels.base import Accepted, Channel

SENT = []


class Acme(Channel):
    label = "Acme"
    credentials = (Credential("token", "Token"),)

    def send(self, message):
        SENT.append((message.phone, self.keys["token"]))
        return Accepted("1", "Queued")
"""


@pytest.fixture
def acme(shop, tmp_path, monkeypatch):
    package = Package(tmp_path, monkeypatch, CHANNELS, name="acme", target="Acme", source=SMS)
    save_channel("acme", enabled=True, keys={"token": "secret"})
    return package


def test_a_package_adds_a_channel_that_hears_only_what_buyers_are_told(acme, sent_mail):
    order = phone_order(buyer={"email": "buyer@example.com"}, send=False)
    record(order, OrderEvent.NOTE, "staff", text="For staff only")
    assert acme.module.SENT == []  # nothing is sent while the order is being placed

    build.run_jobs()

    assert acme.module.SENT == [(PHONE, "secret")]
    assert [mail["To"] for mail in sent_mail()] == ["buyer@example.com"]


def test_a_missing_channel_loses_neither_the_order_nor_its_mail(acme, sent_mail):
    acme.uninstall()

    phone_order(buyer={"email": "buyer@example.com"})

    assert [mail["To"] for mail in sent_mail()] == ["buyer@example.com"]


def test_a_channel_that_is_not_used_is_not_imported(shop, tmp_path, monkeypatch):
    Package(tmp_path, monkeypatch, CHANNELS, name="idle", target="Acme", source=SMS)
    save_channel("taqnyat", enabled=True, keys={"token": "secret", "sender": "Dallah"})

    phone_order()

    assert "dallah_idle" not in sys.modules


def test_a_shop_whose_entry_points_are_missing_does_not_serve(monkeypatch):
    monkeypatch.setattr(ENTRY_POINTS, "__dict__", {"declared": {}, "_loaded": {}})

    with pytest.raises(SetupError, match="install the package again"):
        preload()
