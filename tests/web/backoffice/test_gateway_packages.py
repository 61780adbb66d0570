"""A gateway that arrives in a package of its own, and leaves with it."""

import subprocess
import sys

import pytest

from dallah.shop.checkout.choices import Choices
from dallah.shop.fulfilment.undo import refund_order
from dallah.shop.integrity import find_problems
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.orders.models import Order
from dallah.shop.payments.gateways import GATEWAYS, is_gateway, through_gateway
from dallah.shop.payments.methods import payment_methods
from dallah.shop.payments.models import Option
from dallah.shop.payments.options import connect, save_gateway
from dallah.shop.payments.pay_back import CannotRefund
from dallah.shop.payments.start import start_payment
from dallah.shop.payments.voiding import voidable_payments
from dallah.shop.store.models import current_store
from dallah.shop.unpaid.expiry import expire_unpaid_orders
from tests.support import build
from tests.support.gateways.paying import EVERY_GATEWAY, after_jobs, later
from tests.support.packages import Package
from tests.web.backoffice.browsing import form_at

ACME = """
from django.utils.functional import lazy

from dallah.infra.providers import Credential
from dallah.shop.payments.gateways import base
from dallah.shop.text import localized

PAGES, REFUNDS = {}, []


class Acme(base.Gateway):
    label = "Acme Pay"
    method_name, method_name_en = "بطاقة أكمي", "Acme card"
    credentials = (
        Credential("token", "API token", help="It starts with acme.", pattern="acme_.+"),
        Credential("merchant", lazy(localized, str)("رمز التاجر", "Merchant code"), secret=False),
        Credential("mode", "Mode", choices=(("sandbox", "Sandbox"), ("live", "Live"))),
        Credential("signing_key", "Signing key", for_webhook=True),
    )

    @property
    def is_live(self):
        return self.keys["mode"] == "live"

    def unavailable_reason(self, amount, currency):
        return ""

    def open_page(self, request):
        PAGES[request.key] = request
        return base.HostedPage(request.key, f"https://acme.example/{self.keys['merchant']}")

    def report(self, reference):
        page = PAGES[reference]
        return base.PageStatus(False, [base.Charge(f"c-{reference}", page.amount, page.currency)])

    def close_page(self, reference):
        raise base.Declined

    def refunded(self, charge):
        return sum(REFUNDS)

    def send_refund(self, request):
        REFUNDS.append(request.amount)
        return base.RefundStatus.DONE

    def find_refund(self, request):
        return None

    def read_webhook(self, body, headers):
        if headers.get("X-Key") != self.keys["signing_key"]:
            raise base.InvalidSignature
        return base.WebhookEvent("1", "paid", body.decode())
"""
KEYS = {"token": "acme_123", "merchant": "M-77", "mode": "live", "signing_key": "signed"}
PAYMENTS = "/admin/settings/payments/"


@pytest.fixture
def acme(shop, tmp_path, monkeypatch):
    return Package(tmp_path, monkeypatch, GATEWAYS, name="acme", target="Acme", source=ACME)


def save(owner, **values):
    return form_at(owner, f"{PAYMENTS}gateways/acme/", "token").submit(values)


def offered():
    return [method.code for method in payment_methods(current_store())]


def new_order():
    build.product(sku="BN")
    return build.order(("BN", 1), choices=Choices(payment="acme"))


def paid_order(visitor):
    order = new_order()
    attempt = start_payment(order, "acme", current_store())
    assert attempt.url == "https://acme.example/M-77"
    visitor.post("/payments/webhooks/acme", content=attempt.reference, headers={"X-Key": "signed"})
    return after_jobs(order)


def refund(order, **options):
    refund_order(order.id, CreditRequest("تالف", amount=4000), actor="staff", **options)
    return after_jobs(order)


def test_a_package_adds_a_gateway_that_is_set_up_paid_and_refunded(acme, owner, visitor):
    assert "Acme Pay" in owner.get(PAYMENTS).text
    assert save(owner, enabled="on", **KEYS).status_code == 302
    assert offered() == ["acme", "cod"]

    order = refund(paid_order(visitor))

    assert (order.status, order.paid, order.refunded) == ("confirmed", 14500, 4000)
    assert acme.module.REFUNDS == [4000]
    assert list(find_problems()) == []


def test_its_settings_page_is_drawn_from_what_it_declares(acme, owner):
    assert "It starts with acme." in owner.get(f"{PAYMENTS}gateways/acme/").text
    for wrong in ({"token": "other"}, {"merchant": ""}, {"mode": "other"}):
        assert save(owner, enabled="on", **KEYS | wrong).status_code == 422
    assert not Option.objects.exists()

    save(owner, enabled="on", **KEYS)
    save(owner, merchant="M-78")

    page = owner.get(f"{PAYMENTS}gateways/acme/").text
    assert connect("acme").keys == KEYS | {"merchant": "M-78"}
    assert ("Merchant code" in page, "M-78" in page, "Real payments" in page) == (True, True, True)
    assert "acme_123" not in page + str(Option.objects.get().credentials)


def test_an_order_outlives_its_gateways_package(acme, owner, visitor):
    save_gateway("acme", enabled=True, keys=KEYS)
    order = paid_order(visitor)

    acme.uninstall()

    assert offered() == ["cod"]
    assert "Not installed" in owner.get(PAYMENTS).text
    assert visitor.post("/payments/webhooks/acme").status_code == 404
    assert "بطاقة أكمي" in visitor.get(order.path).text
    assert "Acme card" in owner.get(f"/admin/orders/order/{order.id}/change/").text
    # It must not pass for a payment that staff recorded, which they could void or refund freely.
    assert voidable_payments(order) == []
    with pytest.raises(CannotRefund, match="acme is no longer installed"):
        refund(order)
    assert refund(order, by_hand=True).refunds.get().method == "manual"
    assert list(find_problems()) == []


def test_an_unpaid_order_of_a_removed_gateway_opens_and_expires_as_a_card_order(acme, visitor):
    save_gateway("acme", enabled=True, keys=KEYS)
    order = new_order()
    acme.uninstall()

    assert visitor.get(order.path).status_code == 200
    with later(hours=2):
        expire_unpaid_orders.call()

    order.refresh_from_db()
    assert order.status == "cancelled"


def test_a_package_that_cannot_be_imported_is_left_out(owner, tmp_path, monkeypatch, caplog):
    Package(tmp_path, monkeypatch, GATEWAYS, name="acme", target="Acme", source="import no_sdk")
    Option.objects.create(gateway="acme")

    assert (offered(), list(GATEWAYS)) == (["cod"], sorted(EVERY_GATEWAY))
    assert "Not installed" in owner.get(PAYMENTS).text
    assert caplog.text.count("No module named 'no_sdk'") == 1


@pytest.mark.parametrize("name", ["cod", "a" * 21])
def test_a_gateway_whose_name_cannot_be_stored_is_left_out(tmp_path, monkeypatch, caplog, name):
    Package(tmp_path, monkeypatch, GATEWAYS, name=name, target="Acme", source=ACME)

    assert list(GATEWAYS) == sorted(EVERY_GATEWAY)
    assert "Its name must match" in caplog.text


def test_the_database_and_the_code_agree_on_what_is_a_gateway(shop):
    build.product(sku="BN")
    build.order(("BN", 1))
    found = {}
    for method in ("cod", "kept_by_courier", "manual", "manual:3", "stripe", "manualpay"):
        Order.objects.update(payment_method=method)
        found[method] = Order.objects.filter(through_gateway("payment_method")).exists()
        assert found[method] == is_gateway(method)

    assert [method for method in found if found[method]] == ["stripe", "manualpay"]


_IMPORTED = """
import sys
from dallah.web.startup import start_django
start_django()
from dallah.shop.payments.gateways import GATEWAYS
from dallah.shop.payments.methods import payment_methods
from dallah.shop.store.models import current_store
from django.urls import get_resolver
def show():
    print(*(any(name in each for each in sys.modules) for name in ("moyasar", "stripe._")))
get_resolver().url_patterns
payment_methods(current_store())
show()
list(GATEWAYS.values())
show()
"""


@pytest.mark.live
def test_a_cash_shop_imports_no_gateway_and_listing_them_imports_no_sdk(live):
    live.import_csv("sku,name,price\nA,بن,5\n")
    command = [sys.executable, "-c", _IMPORTED]

    shown = subprocess.check_output(command, env=live.env, cwd=live.folder, text=True)

    assert shown.splitlines() == ["False False", "True False"]
