"""What a case is: the targets that it covers, and a function that prepares the work to time."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import httpx
from django.utils.functional import cached_property

from benchmarks.everything.outbox import run_here
from benchmarks.everything.providers import Providers
from dallah.shop.checkout.choices import Choices
from dallah.shop.fulfilment.progress import confirm_order, deliver_order
from dallah.shop.payments.start import start_payment
from dallah.shop.shipments.booking import book_parcel
from dallah.shop.store.models import current_store
from tests.support import build
from tests.web.form_routes import FilledForm, Scene, order_to_book


class NotMeasured(Exception):
    """A case cannot be prepared in this run. The message says why."""


@dataclass
class Request:
    client: httpx.Client
    method: str
    url: str
    options: Mapping[str, object] = field(default_factory=dict)  # for `httpx.Client.request`
    statuses: tuple[int, ...] = (200,)
    shows: str = ""  # or the reply is wrong
    is_optional: bool = False  # a GET of an address that may be only a button's


class Command(NamedTuple):
    arguments: list[object]
    shows: str = ""
    statuses: tuple[int, ...] = (0,)
    env: Mapping[str, str] = {}


class RunJob(NamedTuple):
    """Have the worker run the newest waiting job of this name."""

    name: str


class Start(NamedTuple):
    """Start the server or the worker again."""

    process: str


Work = Request | Command | RunJob | Start


class Case(NamedTuple):
    targets: tuple[str, ...]
    prepare: Callable[["ShopScene"], Iterable[Work]]
    note: str = ""  # tells the cases of one target apart
    writes: bool = True  # so the shop is put back afterwards
    once: bool = False  # it uses up generated records

    @property
    def name(self) -> str:
        return self.name_of(self.targets[-1])

    def name_of(self, target: str) -> str:
        return f"{target}, {self.note}" if self.note else target


def posting(form: FilledForm, statuses: tuple[int, ...] = (200, 302, 303)) -> Request:
    """A form that is refused gets another status, or leaves a message that the runner looks for."""
    return Request(
        form.client, "POST", form.url, {"data": form.data, "files": form.files}, statuses
    )


class ShopScene(Scene):
    """The tests' scene, in a generated shop whose providers are simulators."""

    def __init__(self, clients: list[httpx.Client], providers: Providers, folder: object) -> None:
        owner, visitor, self.api = clients
        super().__init__("", owner, visitor)
        self.providers, self.folder = providers, folder

    @cached_property
    def delivered_order(self):
        return self.order_after(confirm_order, deliver_order)

    @cached_property
    def card_order(self):
        self.enable("stripe")  # only now, or it would be the default way to pay
        return build.order((self.product.variants.get().sku, 1), choices=Choices(payment="stripe"))

    @cached_property
    def attempt(self):
        return start_payment(self.card_order, "stripe", current_store())

    @cached_property
    def booked_order(self):
        order = order_to_book(self)
        self.enable("smsa")
        book_parcel(order.pk, "smsa", actor="test")
        run_here("sync_shipment")
        return order

    @cached_property
    def sent_message(self):
        """The WhatsApp message that asks the buyer to confirm `order`."""
        self.order_after()
        run_here("message_buyer", "send_message")
        return self.providers.whatsapp.sent[-1]

    def enable(self, code: str) -> None:
        self.providers.enable(code)
