"""What the rules about requests share: where a server's requests are, and sentences about that."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.window import Peer, Place, Service, Traffic
from dallah.capacity.wording import Text, joined
from dallah.capacity.wording import gettext_lazy as _

DATABASES = ("PostgreSQL", "MySQL", "SQL Server", "MongoDB")
QUEUE, QUEUE_MS = 2, 25  # requests in the queue, and how long each stays there
LONG_QUEUE_MS = 250  # at which a shorter queue counts too
PROMPT_MS, NOTICEABLE_MS = 10, 250
FULL = 0.85
LEAST_THREADS = 0.1  # a line at which fewer were seen, on average, was met by chance


@dataclass(frozen=True)
class Load:
    """A server's requests. Counts are averages over the window, of all its workers together."""

    service: Service
    traffic: Traffic

    @property
    def workers(self) -> int:
        """Of a server whose workers cannot be told from its master, all the processes."""
        return self.service.workers or self.service.size

    @property
    def queued(self) -> float:
        """The requests that no worker has begun to read."""
        return self.traffic.unaccepted + self.traffic.unread

    @property
    def inside(self) -> float:
        return max(self.traffic.pending - self.queued, 0)

    @property
    def request_ms(self) -> float:
        return self.traffic.request_ms or 0

    @property
    def queue_ms(self) -> float:
        if rate := self.traffic.rate:
            return self.queued / rate * 1000  # Little's law
        return self.traffic.unread_ms or math.inf

    @property
    def is_queueing(self) -> bool:
        if self.traffic.overflows:
            return True
        if self.queued >= QUEUE:
            return self.queue_ms >= QUEUE_MS
        return self.queued >= 0.8 and self.queue_ms >= LONG_QUEUE_MS

    @property
    def is_prompt(self) -> bool:
        """True if it answers at once, however hard it works."""
        request_ms = self.traffic.request_ms
        return self.traffic.flowing == 1 and request_ms is not None and request_ms < PROMPT_MS

    @property
    def peer(self) -> Peer | None:
        """The one that is waited for most."""
        return max(self.traffic.peers, key=lambda each: each.waiting, default=None)

    @property
    def on_peers(self) -> float:
        return sum(each.waiting for each in self.traffic.peers)

    @property
    def has_unseen_calls(self) -> bool:
        """True if some connections were left out because they may be another program's."""
        return "connections" in self.service.gaps

    @property
    def computing(self) -> float:
        """The threads that run, or wait for a CPU or the GIL."""
        gil = self.threads("gil") if self.service.runtime == "python" else 0
        return self.service.cores + (self.service.queued or 0) + gil

    def threads(self, *kinds: str) -> float:
        return sum((self.traffic.threads or {}).get(kind, 0) for kind in kinds)

    def evidence(self) -> Text:
        mean_ms = self.traffic.mean_ms or 0
        usual = _(
            "On average, {name} had {pending:.1f} requests in progress, and each took about "
            "{ms:,.0f} ms.",
            name=self.service.name,
            pending=max(self.traffic.pending, 0.1),
            ms=max(mean_ms, 1),
        )
        if self.request_ms < max(2 * mean_ms, NOTICEABLE_MS):
            return usual
        return joined([usual, _("The slow ones took about {ms:,.0f} ms.", ms=self.request_ms)])

    def finding(self, code: str, measures: dict[str, Any], **fields: Any) -> Finding:
        usual = {
            "requests_a_second": self.traffic.rate,
            "pending": self.traffic.pending,
            "request_ms": self.traffic.mean_ms,
        }
        return Finding(
            code=code,
            scope="process",
            severity=Severity.WARNING,
            subject=self.service.name,
            pid=self.service.pid,
            measures=usual | measures,
            **fields,
        )


def load_of(service: Service) -> Load | None:
    traffic = service.traffic
    return Load(service, traffic) if traffic and traffic.address else None


def commonest_place(
    service: Service, wanted: Callable[[Place], object] = lambda _place: True
) -> Place | None:
    """Return the wanted line at which most threads were. A server's own timers are left out."""
    serves = bool(service.traffic and service.traffic.pending)
    places = (
        each
        for each in service.places
        if each.threads >= LEAST_THREADS and not (serves and each.thread == "background")
    )
    return next(filter(wanted, places), None)


def name_of(peer: Peer) -> str:
    return f"{peer.address} ({peer.service})" if peer.service else peer.address


def with_room(count: float) -> int:
    """Return a size that holds `count` with a quarter to spare, as a round number."""
    wanted = math.ceil(count * 1.25)
    step = 1 if wanted <= 10 else 5 if wanted <= 50 else 10
    return math.ceil(wanted / step) * step
