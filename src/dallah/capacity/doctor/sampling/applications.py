"""Follows the applications among the services: their requests, growth, stacks and database."""

import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dallah.capacity.doctor.sampling.activity import ActivityMeter
from dallah.capacity.doctor.sampling.concurrency import concurrency_of
from dallah.capacity.doctor.sampling.growth import GrowthMeter
from dallah.capacity.doctor.sampling.ownership import Ownership
from dallah.capacity.doctor.sampling.peer_names import (
    POSTGRESQL,
    Backend,
    is_postgresql_process,
    read_backends,
)
from dallah.capacity.doctor.sampling.py_spy import PythonProfile, find_py_spy
from dallah.capacity.doctor.sampling.service import ServiceMeter
from dallah.capacity.doctor.sampling.sockets import SocketTable, SocketTables
from dallah.capacity.doctor.sampling.traffic import TrafficMeter
from dallah.capacity.doctor.window import Place, Service
from dallah.capacity.proc import tree
from dallah.capacity.proc.files import ROOT
from dallah.capacity.proc.net import Address, Socket
from dallah.capacity.proc.pid_stat import PidStat

if TYPE_CHECKING:
    from dallah.capacity.doctor.database.discovery import FoundDatabase
    from dallah.capacity.doctor.database.probe import Probe
    from dallah.capacity.doctor.sampling.inspector import NodeProfile

MOST_APPLICATIONS = 6
MOST_PROFILED = 2
MOST_WORKERS = 64  # of one application
MOST_BACKENDS = 200
GROWTH_SECONDS = 0.25
BUSY_CORES = 0.2


class ApplicationMeter:
    """Measures one application over one window."""

    def __init__(
        self, service: ServiceMeter, table: SocketTable, sockets: list[Socket], growth: GrowthMeter
    ) -> None:
        self.service, self.table, self.growth = service, table, growth
        root, family = service.root, service.family
        busiest = [each.pid for each in service.meters]
        loops = [each.pid for each in service.meters if each.loop and not each.loop.bare]
        workers = family.workers or family.members
        # A Python parent with a loop serves by itself, and its children are a pool that it feeds.
        if family.program.runtime == "python" and family.pid in loops:
            workers = list(dict.fromkeys([family.pid, *workers]))
        self.workers = sorted(workers, key=lambda pid: pid not in busiest)[:MOST_WORKERS]
        self.has_loop = any(each.loop for each in service.meters)
        self.model, self.pool_threads = concurrency_of(root, family, has_loop=bool(loops))
        owner = Ownership(root, family, self.workers, service.limits.cgroups.unified)
        one_each = self.model == "processes"
        activity = ActivityMeter(root, self.workers, ours=owner.certain, main_only=one_each)
        self.traffic = TrafficMeter(
            root, table, owner, owner.listeners(sockets), activity, one_each=one_each
        )
        growth.follow(self.workers)
        self.profile: PythonProfile | NodeProfile | None = None
        self.profiled = False
        self.gaps: list[str] = []

    def start_profile(
        self, processes: Mapping[int, PidStat], seconds: float, inspect: bool
    ) -> None:
        self.profiled = True
        runtime = self.service.family.program.runtime
        order = [each.pid for each in self.service.meters]
        workers = [pid for pid in order if pid in self.workers] or self.workers
        if runtime == "python" and not self.traffic.owner.certain:
            self.gaps.append("stacks")
        elif runtime == "python" and (program := find_py_spy()):
            threads = {pid: processes[pid].threads for pid in workers if pid in processes}
            self.profile = PythonProfile(program, threads, seconds) if threads else None
        elif runtime == "python":
            self.gaps.append("py_spy")
        elif runtime == "node" and inspect:
            from dallah.capacity.doctor.sampling.inspector import NodeProfile

            self.profile = NodeProfile(workers[0])
        elif runtime == "node":
            self.gaps.append("inspect")

    def read_growth(self) -> None:
        self.growth.read(self.traffic.live_clients)

    def finish(self, service: Service, processes: Mapping[int, PidStat]) -> Service:
        traffic = self.traffic.finish(processes)
        threads = [processes[pid].threads - 1 for pid in self.workers if pid in processes]
        places = self.end_profile()
        mailing = sum(each.threads for each in places if each.kind == "mail") * len(self.workers)
        # A mail server may be on any port, but the stacks tell.
        if traffic and traffic.peers and mailing > traffic.peers[0].waiting / 2 > 0:
            traffic.peers[0] = replace(traffic.peers[0], service="SMTP")
        return replace(
            service,
            model=self.model,
            threads=max(threads, default=None),
            pool_threads=self.pool_threads,
            traffic=traffic,
            places=places,
            gaps=service.gaps + self.gaps + ["connections"] * self.traffic.owner.left_out,
        )

    def end_profile(self) -> list[Place]:
        profile, self.profile = self.profile, None
        if profile is None:
            return []
        places = profile.finish()
        if isinstance(profile, PythonProfile):
            self.gaps += ["stacks"] * (places is None)
        else:
            self.gaps += ["inspector"] * (places is None) + ["inspector_open"] * profile.left_open
        return places or []

    def add_growth(self, service: Service) -> Service:
        clients = {each.inode for each in self.traffic.clients.values()}
        descriptors = self.growth.descriptors(self.traffic.sockets, clients)
        return replace(service, memory=self.growth.memory_trend(), descriptors=descriptors)


class Applications:
    """What lasts from one window to the next. `stack` closes it."""

    def __init__(self, root: Path, stack: ExitStack, *, inspect: bool, find_database: bool) -> None:
        self.root, self.stack, self.inspect, self.find_database = (
            root,
            stack,
            inspect,
            find_database,
        )
        self.tables = stack.enter_context(closing(SocketTables(root)))
        self.growth: dict[int, GrowthMeter] = {}
        self.meters: dict[int, ApplicationMeter] = {}
        self.database: FoundDatabase | None = None
        self.known_peers: set[Address] = set()
        stack.callback(self._end_profiles)

    def begin(
        self, services: Sequence[ServiceMeter], pid: int | None, suspects: Collection[int] | None
    ) -> None:
        """Start a window. Stacks are sampled in `suspects`, or if None, in what is busy."""
        self.processes = tree.processes(self.root)
        self.pid, self.suspects, self.grown_at = pid, suspects, 0.0
        chosen = [
            each
            for each in services
            if each.family.program.runtime or each.family.server or each.family.pid == pid
        ][:MOST_APPLICATIONS]
        pids = [each.family.pid for each in chosen]
        self.growth = {each: self.growth.get(each) or GrowthMeter(self.root) for each in pids}
        tables = [self.tables.of(each) for each in pids]
        sockets = {table: table.read() for table in set(tables)}
        self.meters = {
            own: ApplicationMeter(service, table, sockets[table], self.growth[own])
            for own, service, table in zip(pids, chosen, tables, strict=True)
        }

    @property
    def is_active(self) -> bool:
        return any(each.traffic.is_active for each in self.meters.values())

    def look(self) -> None:
        sockets = {table: table.read() for table in {e.table for e in self.meters.values()}}
        backends = self._read_backends()
        for meter in self.meters.values():
            meter.traffic.look(sockets[meter.table], backends)
        if time.monotonic() - self.grown_at >= GROWTH_SECONDS:
            self.grown_at = time.monotonic()
            for meter in self.meters.values():
                meter.read_growth()

    def _read_backends(self) -> dict[int, Backend]:
        if not any(each.traffic.peers for each in self.meters.values()):
            return {}
        pids = [pid for pid, stat in self.processes.items() if is_postgresql_process(stat)]
        return read_backends(self.root, pids[-MOST_BACKENDS:])

    def start_profiles(self, cores: Mapping[int, float], seconds: float) -> None:
        """Start sampling the stacks of each application, once it shows signs of work."""
        room = MOST_PROFILED - sum(bool(each.profile) for each in self.meters.values())
        for meter in self.meters.values() if self.root == ROOT else ():
            members = meter.service.family.members
            if self.suspects is None:
                busy = sum(cores.get(each, 0) for each in members) >= BUSY_CORES
                # Another user's work may not show, but the report is to say what root would add.
                may_hide = meter.has_loop or not meter.traffic.owner.certain
                wanted = busy or meter.traffic.is_active or bool(self.pid and may_hide)
            else:
                wanted = any(each in self.suspects for each in members)
            if wanted and room > 0 and not meter.profiled:
                meter.start_profile(self.processes, seconds, self.inspect)
                room -= bool(meter.profile)

    def look_for_database(self) -> "Probe | None":
        """Try the peers that are new. Return the database's probe if this call found it."""
        for meter in self.meters.values() if self.find_database else ():
            for address, peer in meter.traffic.peers.items():
                # Its sessions' titles, which name the role, are read from its second look on.
                found = self.database and self.database.probe
                if found or address in self.known_peers or peer.looks < 2:
                    continue
                self.known_peers.add(address)
                service = meter.traffic.service_of(peer, self.processes)
                if service in (POSTGRESQL, None):
                    from dallah.capacity.doctor.database.discovery import FoundDatabase

                    self.database = self.database or FoundDatabase(self.root, self.stack)
                    pids = meter.workers[0], meter.service.family.pid
                    self.database.consider(pids, address, peer.backend, known=bool(service))
                    if self.database.probe:
                        return self.database.probe
        return None

    def finish(self, services: list[Service]) -> list[Service]:
        processes = tree.processes(self.root) if self.meters else {}
        for application in self.meters.values():
            application.read_growth()
        done = [
            meter.finish(each, processes) if (meter := self.meters.get(each.pid)) else each
            for each in services
        ]
        self._end_profiles()
        return done

    def add_growth(self, services: list[Service]) -> list[Service]:
        return [
            meter.add_growth(each) if (meter := self.meters.get(each.pid)) else each
            for each in services
        ]

    def _end_profiles(self) -> None:
        for meter in self.meters.values():
            meter.end_profile()
