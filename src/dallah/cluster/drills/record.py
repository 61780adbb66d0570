"""All that the clients of a drill saw. Times are seconds since the shoppers came."""

import math
import time
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple


class Kind(StrEnum):
    PAGE = "page"
    FILE = "file"
    CACHED = "cached"  # known to be in a cache, so no outage excuses it
    WRITE = "write"


class Exchange(NamedTuple):
    kind: Kind
    what: str  # like "GET /cart"
    began: float
    ended: float
    status: int  # 0 if no answer came
    expected: bool
    retry_after: bool = False
    served_by: str = ""

    @property
    def seconds(self) -> float:
        return self.ended - self.began

    @property
    def is_clean_refusal(self) -> bool:
        return self.status == 503 and self.retry_after

    @property
    def is_cut_off(self) -> bool:
        """Its sender cannot tell whether it took effect."""
        return self.status in (0, 502, 504)


class Outcome(StrEnum):
    PLACED = "placed"
    REFUSED = "refused"
    UNKNOWN = "unknown"


@dataclass
class Purchase:
    reference: str  # the order's note, by which it is found again
    lines: dict[str, int]
    began: float
    outcome: Outcome = Outcome.UNKNOWN
    order_paths: set[str] = field(default_factory=set)

    @property
    def email(self) -> str:
        return f"{self.reference}@example.com"


class PriceChange(NamedTuple):
    """Each is higher than the last, so a price tells its own age."""

    sku: str
    price: int
    answered: float
    was_resent: bool = False


class Sighting(NamedTuple):
    sku: str
    price: int
    asked: float
    by_cdn: bool = False


@dataclass
class Window:
    """The time of a fault, and the requests that it may turn away."""

    began: float
    excuses: frozenset[Kind] = frozenset()
    ended: float = math.inf
    is_silent: bool = False  # those requests may also be slow, or get no answer at all

    def overlaps(self, exchange: Exchange) -> bool:
        return exchange.began <= self.ended and exchange.ended >= self.began


class Figure(NamedTuple):
    """Something that one drill measures for itself."""

    label: str
    value: float
    unit: str = ""


class Audit(NamedTuple):
    """What the staff API and `dallah check` say afterwards."""

    orders: list[dict[str, Any]]
    stock: dict[str, int]
    problems: list[str]


@dataclass
class Record:
    """Threads only append to it."""

    exchanges: list[Exchange] = field(default_factory=list)
    purchases: list[Purchase] = field(default_factory=list)
    price_changes: list[PriceChange] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    cart_tokens: list[str] = field(default_factory=list)  # one for each cart
    carts_shared: list[str] = field(default_factory=list)
    carts_lost: list[str] = field(default_factory=list)
    surprises: list[str] = field(default_factory=list)
    faults: list[Window] = field(default_factory=list)
    events: list[tuple[float, str]] = field(default_factory=list)
    figures: dict[str, Figure] = field(default_factory=dict)  # by their names in the JSON
    cache_broke_at: float = math.inf
    is_abandoned: bool = False
    zero: float = field(default_factory=time.monotonic)

    def now(self) -> float:
        return time.monotonic() - self.zero
