"""Measures a service's connections to one address: a database, a cache or another server."""

from collections.abc import Mapping
from statistics import fmean

from dallah.capacity.doctor.sampling.peer_names import Backend
from dallah.capacity.doctor.sampling.sockets import unanswered_ms
from dallah.capacity.doctor.window import Peer
from dallah.capacity.proc.net import CLOSE_WAIT, Address, Socket
from dallah.capacity.redact import printable

STALE_MS = 60_000  # older than this, it is a subscription or a stream of writes, and not a call
TIMED_MS = 20  # a shorter wait is too few ticks of the kernel's clock to be measured


class PeerMeter:
    def __init__(self, address: Address) -> None:
        self.address = address
        self.open = self.most_open = self.waiting = self.most_waiting = 0
        self.threads = 0.0  # seen in a system call on these sockets, summed over the samples
        self.ages: list[int] = []
        self.sent: dict[int, int] = {}  # calls so far, by socket
        self.looks = self.calls = self.opened = 0
        self.titled = self.in_transaction = self.locked = 0
        self.backend: Backend | None = None

    def look(self, sockets: list[Socket], backends: Mapping[int, Backend], *, first: bool) -> None:
        live = [each for each in sockets if each.state != CLOSE_WAIT]
        ages = [unanswered_ms(each, serving=False) for each in live]
        calls = [age for age in ages if age is not None and age < STALE_MS]
        # A resolver holds its socket only until the answer comes.
        waiting = len(calls) + sum(s.protocol == "udp" and s.remote.port == 53 for s in live)
        self.ages += calls
        self.looks += 1
        self.open, self.most_open = self.open + len(live), max(self.most_open, len(live))
        self.waiting, self.most_waiting = self.waiting + waiting, max(self.most_waiting, waiting)
        for each in live:
            # A long message is many segments one way, whereas a call needs one each way.
            info = each.info
            sent = min(info.data_segments_out, info.data_segments_in) if info else 0
            if not first:
                self.calls += max(sent - self.sent.get(each.inode, 0), 0)
                self.opened += each.inode not in self.sent
            self.sent[each.inode] = sent
            if backend := backends.get(each.local.port):
                self.backend, self.titled = backend, self.titled + 1
                self.in_transaction += backend.state.startswith("idle in")
                self.locked += backend.state.endswith("waiting")

    def finish(self, looks: int, seconds: float, service: str | None, closed: int) -> Peer:
        """`closed` counts the connections to this address, anyone's, that ended in the window."""
        # Short connections mostly pass between two samples, but all of them are seen once closed.
        brief = self.opened >= max(0.5 * self.open, 3)
        reply_ms = duration_ms(self.ages)
        if reply_ms and reply_ms >= TIMED_MS:
            # Other programs may call the same address. By Little's law, this many are the service's
            # own, and twice that allows for the estimate's error.
            closed = min(closed, round(2 * self.open / looks * seconds * 1000 / reply_ms))
        scale = self.open / self.titled / looks if self.titled else None
        return Peer(
            address=printable(str(self.address)),
            service=service,
            open=self.open / looks,
            most_open=self.most_open,
            waiting=max(self.waiting, self.threads) / looks,
            most_waiting=self.most_waiting,
            reply_ms=reply_ms,
            calls=self.calls / seconds,
            opened=max(self.opened, closed if brief else 0) / seconds,
            in_transaction=scale and self.in_transaction * scale,
            locked=scale and self.locked * scale,
        )


def duration_ms(ages: list[int]) -> float | None:
    """Estimate how long the waits that samples met lasted: each is met halfway, on average.

    A sample is likelier to meet a long wait, so this exceeds the mean of waits that vary.
    """
    if not ages:
        return None
    usual = sorted(ages)[: max(len(ages) * 49 // 50, 1)]
    return min(2 * fmean(usual), usual[-1] * 1.05)
