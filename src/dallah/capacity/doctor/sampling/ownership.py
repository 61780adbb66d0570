"""Tells which sockets are a service's own.

A process's descriptors settle that, but only its own user and root can read them. Anyone can read
a socket's user and cgroup, so without the descriptors a socket is the service's only if no other
program shares those two.
"""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from dallah.capacity.doctor.sampling.families import ProcessFamily
from dallah.capacity.doctor.sampling.peer_names import SERVICES_BY_PORT
from dallah.capacity.doctor.sampling.scan import is_alive
from dallah.capacity.host.cgroup import Cgroup, read_memberships
from dallah.capacity.proc import cmdline, fd, pid_stat, status
from dallah.capacity.proc.files import ROOT, pids
from dallah.capacity.proc.net import LISTEN, Address, Socket
from dallah.capacity.proc.sock_diag import namespace_of

MOST_FILES = 4096  # of one process
MOST_MASTERS = 8
LISTENER_FILES = 256  # a server opens its listeners early


class Ownership:
    def __init__(
        self, root: Path, family: ProcessFamily, workers: Sequence[int], cgroup: Cgroup | None
    ) -> None:
        """`cgroup` is the service's group under cgroup v2."""
        self.root, self.family = root, family
        masters = [family.pid, *(pid for pid in family.members[1:] if pid not in workers)]
        self.members = list(dict.fromkeys([*masters[:MOST_MASTERS], *workers]))
        files = [fd.read(root, pid, LISTENER_FILES) for pid in self.members]
        self.certain = any(files)
        self.own = {fd.socket_inode(to) for each in files if each for to in each.values()}
        self.others: set[int] = set()
        # A master may be root's while its workers are not. It listens, and they make the calls.
        self.users, self.worker_users = _users(root, self.members), _users(root, workers)
        self.cgroup_id = None
        if cgroup and not self.certain:
            with suppress(OSError):
                self.cgroup_id = (root / cgroup.folder.lstrip("/")).stat().st_ino
        self.neighbours = Neighbours(root, family.members, cgroup.name if cgroup else None)
        self.left_out = False  # true once a socket that may be its own could not be attributed

    def listeners(self, sockets: Iterable[Socket]) -> list[Socket]:
        listening = [each for each in sockets if each.state == LISTEN]
        if self.certain:
            return [each for each in listening if each.inode in self.own]
        possible = [each for each in listening if self._may_be_own(each, self.users)]
        if named := _named_by(self.root, [self.family.pid], possible):
            return named
        if sure := self._unshared(possible):
            return sure
        others = [pid for pid in pids(self.root) if pid not in {*self.family.members, os.getpid()}]
        taken = _named_by(self.root, others, possible)
        rest = [s for s in possible if s not in taken and s.local.port not in SERVICES_BY_PORT]
        # A web server must listen somewhere, so the only address that is left is its own.
        addresses = {each.local.port or each.local for each in rest}
        if self.family.program.server and len(addresses) == 1:
            return rest
        self.left_out |= bool(rest)
        return []

    def among(self, sockets: list[Socket]) -> list[Socket]:
        """Return the service's own of these. Descriptors are read only when a socket is new."""
        if not self.certain:
            return self._inferred_among(sockets)
        inodes = {each.inode for each in sockets if each.inode}
        if inodes - self.own - self.others:
            self.own = _sockets_of(self.root, self.members)
            self.others = inodes - self.own
        return [each for each in sockets if each.inode in self.own]

    def _inferred_among(self, sockets: list[Socket]) -> list[Socket]:
        possible = [s for s in sockets if s.inode and self._may_be_own(s, self.worker_users)]
        if os.geteuid() in self.worker_users:  # the doctor may be connected to the database
            doctors = _sockets_of(self.root, [os.getpid()])
            possible = [each for each in possible if each.inode not in doctors]
        sure = self._unshared(possible)
        self.left_out |= len(sure) < len(possible)
        return sure

    def _may_be_own(self, socket: Socket, users: Collection[int]) -> bool:
        elsewhere = socket.cgroup and self.cgroup_id and socket.cgroup != self.cgroup_id
        return socket.uid in users and not elsewhere

    def _unshared(self, possible: list[Socket]) -> list[Socket]:
        """Return those that no other program could own. A Unix socket has no cgroup."""
        owners = [(each.uid, bool(each.cgroup and self.cgroup_id)) for each in possible]
        shared = self.neighbours.sharing(set(owners))
        return [each for each, owner in zip(possible, owners, strict=True) if owner not in shared]


class Neighbours:
    """The other programs in a service's network namespace. One that has ended still counts."""

    def __init__(self, root: Path, members: Sequence[int], cgroup: str | None) -> None:
        self.root, self.cgroup = root, cgroup
        self.namespace = namespace_of(members[0]) if root == ROOT else None
        self.members = set(members)
        self.known = {*members, os.getpid()}
        self.owners: set[tuple[int | None, bool]] = set()

    def sharing(self, owners: set[tuple[int, bool]]) -> set[tuple[int, bool]]:
        """Return the owners that a neighbour matches.

        Each is a user id, and whether the neighbour must also be in the service's cgroup.
        """
        if not owners <= self.owners:
            for pid in pids(self.root):
                if pid not in self.known:
                    self._add(pid)
                    if owners <= self.owners:
                        break
        return {each for each in owners if each in self.owners}

    def _add(self, pid: int) -> None:
        self.known.add(pid)
        stat, found = pid_stat.read(self.root, pid), status.read(self.root, pid)
        if not (stat and found and is_alive(stat)):
            return
        if self._is_new_worker(stat):
            self.members.add(pid)
        elif self.root != ROOT or namespace_of(pid) == self.namespace:
            self.owners.add((found.uid, False))
            if read_memberships(self.root, pid).get("", self.cgroup) == self.cgroup:
                self.owners.add((found.uid, True))

    def _is_new_worker(self, stat: pid_stat.PidStat) -> bool:
        parent = pid_stat.read(self.root, stat.parent) if stat.parent in self.members else None
        return parent is not None and parent.name == stat.name


def _users(root: Path, processes: Iterable[int]) -> set[int]:
    found = (status.read(root, pid) for pid in processes)
    return {each.uid for each in found if each and each.uid is not None}


def _sockets_of(root: Path, processes: Iterable[int]) -> set[int | None]:
    files = (fd.read(root, pid, MOST_FILES) or {} for pid in processes)
    return {fd.socket_inode(to) for each in files for to in each.values()}


def _named_by(root: Path, processes: Collection[int], listeners: list[Socket]) -> list[Socket]:
    """Return the listeners whose port or path is on one of those command lines.

    A URL such as `http://…` names what the program calls, and not where it listens.
    """
    arguments = [each for pid in processes for each in cmdline.read(root, pid) or ()]
    text = " ".join(each for each in arguments if not re.search(r"(?<!tcp)(?<!unix)://", each))
    ports = set(re.findall(r"(?:^|[ :=])(\d{2,5})(?= |$)", text))

    def is_named(address: Address) -> bool:
        return str(address.port) in ports if address.port else address.host in text

    return [each for each in listeners if is_named(each.local)]
