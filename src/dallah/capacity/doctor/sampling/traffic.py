"""Measures a server's requests from its sockets: how many wait, for how long, and for what."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from dallah.capacity.doctor.sampling.activity import ActivityMeter
from dallah.capacity.doctor.sampling.ownership import Ownership
from dallah.capacity.doctor.sampling.peer_names import POSTGRESQL, Backend, is_to, service_at
from dallah.capacity.doctor.sampling.peers import PeerMeter, duration_ms
from dallah.capacity.doctor.sampling.sockets import SocketTable, unanswered_ms
from dallah.capacity.doctor.window import Traffic
from dallah.capacity.proc.net import CLOSE_WAIT, LISTEN, Address, Socket, TcpInfo
from dallah.capacity.proc.pid_stat import PidStat
from dallah.capacity.redact import printable, without_tokens

MOST_PEERS = 6
MOMENT_SECONDS = 0.004
# After this long, a connection that was answered before is more likely a WebSocket than a request.
STALE_MS = 15_000

Connection = tuple[Address, int]  # its client's address; for a Unix socket, its inode


class TrafficMeter:
    def __init__(
        self,
        root: Path,
        table: SocketTable,
        owner: Ownership,
        listeners: list[Socket],
        activity: ActivityMeter,
        *,
        one_each: bool,
    ) -> None:
        """`one_each` is true if a worker holds a connection only while it serves a request."""
        self.root, self.table, self.owner, self.activity = root, table, owner, activity
        self.listeners, self.one_each = {each.inode: each for each in listeners}, one_each
        self.ports = {each.local.port for each in listeners}
        self.began = self.ended = time.monotonic()
        self.looks = self.flowing = self.requests = self.lasting = self.arrivals = 0
        self.totals: Counter[str] = Counter()
        self.busiest: Counter[Address] = Counter()
        self.ages: list[int] = []
        self.unread_ages: list[int] = []
        self.peers: dict[Address, PeerMeter] = {}
        self.sockets: list[Socket] = []
        self.clients: dict[Connection, Socket] = {}
        self.outgoing: list[Socket] = []
        self.timed = False
        self.moments, self.brief_arrivals = 0.0, 0

    @property
    def is_active(self) -> bool:
        return bool(self.requests or self.totals["pending"] or self.arrivals)

    @property
    def live_clients(self) -> int:
        return sum(bool(s.inode) and s.state != CLOSE_WAIT for s in self.clients.values())

    def look(self, sockets: list[Socket], backends: Mapping[int, Backend]) -> None:
        self.sockets, self.ended = sockets, time.monotonic()
        incoming, others = [], []
        for each in sockets:
            if each.state != LISTEN:
                if listener := self._listener_of(each.local):
                    incoming.append(each)
                    self.busiest[listener] += 1
                elif each.remote.host:
                    others.append(each)
        pending = self._look_at_clients(incoming)
        self._look_at_peers(others, backends)
        if pending or (self.clients and not self.timed):
            peers = {each.inode: each.remote for each in self.outgoing}
            for to, threads in self.activity.look(peers, {s.inode for s in incoming}).items():
                self.peers[to].threads += threads
        if self.clients and not self.timed and self.table.link:
            self._count_brief_requests()
        self.looks += 1

    def _count_brief_requests(self) -> None:
        """Count arrivals over a moment, since a Unix socket has no counters and soon closes."""

        def accepted() -> set[int]:
            sockets = self.table.read_unix()
            return {each.inode for each in sockets if self._listener_of(each.local)}

        began, before = time.monotonic(), accepted()
        time.sleep(MOMENT_SECONDS)
        self.moments += time.monotonic() - began
        self.brief_arrivals += len(accepted() - before)

    def _listener_of(self, address: Address) -> Address | None:
        if address.port not in self.ports:
            return None
        return next((s.local for s in self.listeners.values() if is_to(address, s.local)), None)

    def _look_at_clients(self, incoming: list[Socket]) -> int:
        queued = sum(each.unread for each in self.sockets if each.inode in self.listeners)
        # A connection on which nothing has been sent yet, as browsers open them, is no request.
        silent = sum(not (s.inode or s.unread) and s.protocol == "tcp" for s in incoming)
        queued = max(queued - silent, 0)
        clients = {
            (each.remote, 0 if each.remote.port else each.inode): each
            for each in incoming
            if each.inode or each.info
        }
        pending, unread, answered = queued, 0, len(self.clients.keys() - clients.keys())
        for key, each in clients.items():
            age, old = unanswered_ms(each, serving=True), self.clients.get(key)
            if info := each.info:
                self.timed = True
                earlier = old.info if old else None
                if self.looks and earlier:
                    self.requests += max(_requests_on(info) - _requests_on(earlier), 0)
                    answered += info.data_segments_out > earlier.data_segments_out
                elif self.looks:  # its first request is counted with the connection
                    self.requests += max(_requests_on(info) - 1, 0)
                stale = age is not None and age >= STALE_MS and info.data_segments_out
                if (stale or each.state == CLOSE_WAIT) and not each.unread:
                    age = None
            if age is not None:
                self.ages.append(age)
                self.unread_ages += [age] * bool(each.unread)
            if each.inode:
                pending += age is not None or (not info and (self.one_each or each.unread > 0))
                # PHP-FPM leaves the end of a request unread while it serves it.
                unread += each.unread > 0 and each.state != CLOSE_WAIT and not self.one_each
            self.arrivals += bool(self.looks and not old)
            self.lasting += bool(old)
        self.flowing += bool(answered)
        self.totals.update(
            connections=len(clients), pending=pending, unaccepted=queued, unread=unread
        )
        self.clients = clients
        return pending

    def _look_at_peers(self, others: list[Socket], backends: Mapping[int, Backend]) -> None:
        listening = {each.local.port or each.local for each in self.sockets if each.state == LISTEN}
        outgoing = [
            each
            for each in others
            # A connection that any listener accepted is not outgoing, nor is one to itself.
            if (each.local.port or each.local) not in listening
            and not (_is_local(each.remote) and self._listener_of(each.remote))
        ]
        self.outgoing = self.owner.among(outgoing)
        by_peer = defaultdict(list)
        for each in self.outgoing:
            by_peer[each.remote].append(each)
        for address, sockets in by_peer.items():
            meter = self.peers.get(address) or self.peers.setdefault(address, PeerMeter(address))
            meter.look(sockets, backends, first=not self.looks)

    def service_of(self, peer: PeerMeter, processes: Mapping[int, PidStat]) -> str | None:
        if peer.backend:
            return POSTGRESQL
        return service_at(self.root, peer.address, self.sockets, processes)

    def finish(self, processes: Mapping[int, PidStat]) -> Traffic | None:
        if not self.looks or not (self.listeners or self.peers):
            return None
        looks, seconds = self.looks, max(self.ended - self.began, 0.1)
        closed = self.table.closed_within(time.monotonic() - self.began) if self.is_active else []
        # Whichever end closed first keeps the record, and both ends may be on this machine.
        ends = Counter(end for each in closed for end in (each.local, each.remote))
        ours = sum(count for end, count in ends.items() if self._listener_of(end))
        rate = self._rate(seconds, ours)
        peers = sorted(self.peers.values(), key=lambda p: (-p.waiting - p.threads, -p.calls))
        now = [each for each in self.sockets if each.inode in self.listeners]
        addresses = [each.local for each in self.listeners.values()]
        address = max(addresses, key=self.busiest.__getitem__, default=None)
        file = next((name for name, _ in self.activity.files.most_common(1)), "")
        seen = self.activity.sight != "state"
        pending = self.totals["pending"] / looks
        if not self.timed and not self.one_each:
            # No counter says whose turn it is, so go by the connections, or else by the calls.
            connections = self.totals["connections"] / looks
            calls = sum(max(each.waiting, each.threads) for each in peers) / looks
            held = connections if self._closes_each else min(pending + calls, connections)
            pending = max(pending, held + self.totals["unaccepted"] / looks * self._closes_each)
        return Traffic(
            address=printable(str(address or "")),
            rate=rate,
            connections=self.totals["connections"] / looks,
            pending=pending,
            unaccepted=self.totals["unaccepted"] / looks,
            unread=self.totals["unread"] / looks,
            request_ms=duration_ms(self.ages) or (pending / rate * 1000 if rate else None),
            unread_ms=duration_ms(self.unread_ages),
            backlog=next((each.backlog for each in now if each.local == address), None),
            overflows=sum(
                max((s.drops or 0) - (self.listeners[s.inode].drops or 0), 0) for s in now
            ),
            flowing=self.flowing / max(looks - 1, 1),
            certain=self.owner.certain,
            peers=[
                each.finish(looks, seconds, self.service_of(each, processes), ends[each.address])
                for each in peers[:MOST_PEERS]
            ],
            threads={k: n / looks for k, n in self.activity.threads.items()} if seen else None,
            file=printable(without_tokens(file)) if file.startswith("/") else None,
        )

    @property
    def _closes_each(self) -> bool:
        """True if a connection carries one request, as those of a proxy usually do."""
        return self.one_each or self.arrivals >= max(self.totals["connections"] / self.looks, 1)

    def _rate(self, seconds: float, closed: int) -> float | None:
        if self.timed or closed:
            return (self.requests + max(self.arrivals, closed)) / seconds
        if not self.totals["connections"] + self.totals["pending"]:
            return 0 if self.table.link and 0 not in self.ports else None
        # Without the kernel's counters, only connections that outlive a sample can all be counted.
        if not self._closes_each:
            return None
        if self.lasting >= 0.3 * self.totals["connections"]:
            return self.arrivals / seconds
        return (
            max(self.brief_arrivals / self.moments, self.arrivals / seconds)
            if self.moments
            else None
        )


def _is_local(address: Address) -> bool:
    return not address.port or address.host.startswith(("127.", "::1"))


def _requests_on(connection: TcpInfo) -> int:
    """A long request is many segments, but the next one does not come before a reply has left."""
    return min(connection.data_segments_in, connection.data_segments_out + 1)
