"""What a drill is, and what its script has to work with."""

import random
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from dallah.cluster.drills.browsing import Browsing
from dallah.cluster.drills.crowd import Crowd
from dallah.cluster.drills.goods import PRODUCTS_CSV, Listed
from dallah.cluster.drills.merchant import Merchant
from dallah.cluster.drills.record import Figure, Kind, Record, Window
from dallah.cluster.drills.visitor import Visitor
from dallah.cluster.local.cluster import Cluster
from dallah.cluster.local.layout import Layout, Part

REQUESTS_IN_A_HOLD = 60
Figures = Mapping[str, float]


class Unmet(Exception):
    """The script cannot go on. The message is the verdict's reason."""


@dataclass(frozen=True)
class Scene:
    cluster: Cluster
    record: Record
    listing: Mapping[str, Listed]
    merchant: Merchant
    crowd: Crowd
    say: Callable[[str], None]

    def note(self, event: str) -> None:
        self.record.events.append((self.record.now(), event))
        self.say(event)

    def hold(self, seconds: float) -> None:
        """Let the shoppers shop; on a slow machine for longer, so that enough of them do."""
        enough = len(self.record.exchanges) + REQUESTS_IN_A_HOLD
        time.sleep(seconds)
        deadline = time.monotonic() + 2 * seconds
        while len(self.record.exchanges) < enough and time.monotonic() < deadline:
            time.sleep(0.1)

    @contextmanager
    def fault(
        self, event: str, *, excuses: tuple[Kind, ...] = (), is_silent: bool = False
    ) -> Iterator[None]:
        """Meanwhile, requests of the kinds in `excuses` may be refused, and writes cut off.

        In a silent fault nothing may be left to refuse them, so they may hang or get no answer.
        """
        self.note(event)
        window = Window(self.record.now(), frozenset(excuses), is_silent=is_silent)
        self.record.faults.append(window)
        try:
            yield
        finally:
            window.ended = self.record.now()

    def report(self, name: str, label: str, value: float, unit: str = "") -> None:
        """Adds a figure: `name` is its field in the JSON, and `label` its line in the text."""
        self.record.figures[name] = Figure(label, round(value, 2), unit)

    def expect(self, holds: object, otherwise: str) -> None:
        if not holds:
            self.record.surprises.append(otherwise)

    def until(self, holds: Callable[[], object], seconds: float, otherwise: str) -> None:
        deadline = time.monotonic() + seconds
        while not holds():
            if time.monotonic() > deadline:
                raise Unmet(f"{otherwise} within {seconds:g} s.")
            time.sleep(0.2)

    def served_since(self, moment: float) -> set[str]:
        """The X-Served-By of the good replies to requests made since."""
        return {e.served_by for e in self.record.exchanges if e.began > moment and e.expected}

    def browsing(self, visitor: Visitor) -> Browsing:
        return Browsing(visitor, self.listing, random.Random(0))  # noqa: S311


@dataclass(frozen=True)
class Drill:
    name: str
    summary: str
    script: Callable[[Scene], None]
    layout: Layout
    shoppers: int = 12
    pause: float = 0.25  # a shopper's mean time on a page
    prepare: Callable[[Scene], None] = lambda scene: None  # before the shoppers come
    conclude: Callable[[Scene], None] = lambda scene: None  # after they have left
    # A second run, on a cluster of its own, and which of its figures stand beside the first's.
    then: "Drill | None" = None
    compare: Callable[[Figures], Mapping[str, Figure]] = lambda second: {}


def layout_with(*parts: Part, apps: int = 2, workers: int = 1) -> Layout:
    usual = frozenset({Part.PGBOUNCER, Part.VALKEY, *parts})
    return Layout(usual, apps=apps, workers=workers, products=PRODUCTS_CSV)
