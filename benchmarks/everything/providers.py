"""The simulators that stand in for outside services, so that nothing leaves the machine."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from dallah.infra import settings as operator
from dallah.infra.outbox import leases
from dallah.shop.invoices.models import ZatcaUnit
from dallah.shop.invoices.zatca.units import start_onboarding
from dallah.shop.messaging.editing import save_channel
from dallah.shop.payments.options import save_gateway
from dallah.shop.shipments.accounts import save_carrier
from tests.support import build
from tests.support.carriers.oto import OtoSimulator
from tests.support.carriers.shipping import PICKUP
from tests.support.carriers.smsa import SmsaSimulator
from tests.support.channels.simulators import WhatsAppSimulator
from tests.support.fatoora import OTP, Fatoora
from tests.support.gateways.stripe import StripeSimulator
from tests.support.gateways.tabby import TabbySimulator

PHOTO = build.image_bytes((2400, 1600))


class Providers(NamedTuple):
    stripe: StripeSimulator
    tabby: TabbySimulator
    smsa: SmsaSimulator
    oto: OtoSimulator
    whatsapp: WhatsAppSimulator
    site_url: str  # it takes any webhook, and answers any GET with a photo

    def enable(self, code: str) -> None:
        keys = getattr(self, code).keys
        if code == "whatsapp":
            save_channel(code, enabled=True, keys=keys)
        elif code in ("smsa", "oto"):
            secret = {"webhook_secret": self.smsa.webhook_secret}
            save_carrier(code, enabled=True, keys=secret | keys, **PICKUP)
        else:
            save_gateway(code, enabled=True, keys=keys)


class _Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "image/jpeg")
        self.send_header("Content-Length", str(len(PHOTO)))
        self.end_headers()
        self.wfile.write(PHOTO)

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *args: object) -> None:
        pass


@contextmanager
def simulated_providers() -> Iterator[Providers]:
    """Point this process, and those that it starts, at simulators or at a port that refuses."""
    with ExitStack() as stack:
        nobody = stack.enter_context(socket.socket())
        nobody.bind(("127.0.0.1", 0))
        for name in (*operator.GATEWAY_URLS, *operator.CARRIER_URLS, *operator.CHANNEL_URLS):
            os.environ[f"DALLAH_{name.upper()}"] = f"http://127.0.0.1:{nobody.getsockname()[1]}"
        kinds = (StripeSimulator, TabbySimulator, SmsaSimulator, OtoSimulator, WhatsAppSimulator)
        simulators = [kind() for kind in kinds]
        for each in simulators:
            stack.callback(each.stop)
            os.environ[f"DALLAH_{each.code.upper()}_URL"] = each.url
        os.environ["DALLAH_ZATCA_URL"] = stack.enter_context(Fatoora()).url
        os.environ["DALLAH_ALLOW_PRIVATE_ADDRESSES"] = "on"
        os.environ["no_proxy"] = "127.0.0.1"
        operator.settings.cache_clear()
        site = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Site))
        threading.Thread(target=site.serve_forever, daemon=True).start()
        stack.callback(site.shutdown)
        yield Providers(*simulators, f"http://127.0.0.1:{site.server_port}")


def connect_to_zatca() -> ZatcaUnit:
    """Onboard a new unit, since the simulator knows no certificate from an earlier run."""
    ZatcaUnit.objects.update(state=ZatcaUnit.State.ENDED)
    unit = start_onboarding(OTP, "production")
    for job in leases.take("zatca", 10):
        leases.run(job)
    unit.refresh_from_db()
    if unit.state != ZatcaUnit.State.ACTIVE:
        raise RuntimeError(f"The simulator did not onboard the shop: {unit.messages}")
    return unit
