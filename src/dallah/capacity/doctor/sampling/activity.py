"""Samples what the threads of a server's workers are doing while it has requests in progress."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from dallah.capacity.doctor.sampling.thread_waits import Interpreter
from dallah.capacity.doctor.sampling.waits import Wait, WaitSource, wait_of, wait_source_of
from dallah.capacity.proc import fd, mem
from dallah.capacity.proc.files import link, tids
from dallah.capacity.proc.net import Address

MOST_THREADS = 160  # of all the workers together; further workers are taken to be like these
MOST_POLLED = 4  # a thread that polls more is a loop, and does not wait for one of them


class ActivityMeter:
    def __init__(self, root: Path, workers: Sequence[int], *, ours: bool, main_only: bool) -> None:
        self.root, self.workers, self.main_only = root, workers, main_only
        self.sight: WaitSource = wait_source_of(root, workers[0], ours=ours)
        self.interpreters = {pid: Interpreter(root, pid) for pid in workers}
        self.threads: dict[str, float] = {}
        self.files: Counter[str] = Counter()

    def look(self, peers: Mapping[int, Address], clients: Collection[int]) -> dict[Address, float]:
        """Take one sample, given the sockets' inodes. Return the threads that wait on each peer."""
        seen: Counter[str | Address] = Counter()
        threads = processes = 0
        for pid in self.workers:
            if threads >= MOST_THREADS:
                break
            own = [pid] if self.main_only else tids(self.root, pid)[:MOST_THREADS]
            threads, processes = threads + len(own), processes + bool(own)
            for tid in own:
                wait = wait_of(self.root, pid, tid, self.sight)
                if doing := wait and self._doing(pid, wait, peers, clients):
                    seen[doing] += 1
        scale = len(self.workers) / max(processes, 1)
        for doing, count in seen.items():
            kind = doing if isinstance(doing, str) else "peer"
            self.threads[kind] = self.threads.get(kind, 0) + count * scale
        return {to: count * scale for to, count in seen.items() if isinstance(to, Address)}

    def _doing(
        self, pid: int, wait: Wait, peers: Mapping[int, Address], clients: Collection[int]
    ) -> str | Address | None:
        if wait.kind == "futex":
            return "gil" if self.interpreters[pid].holds(wait.on) else "lock"
        if wait.kind == "select" or (wait.kind == "poll" and not wait.polled):
            return "sleep" if wait.on == 0 else None  # with no descriptors, it is only a timer
        if wait.kind in ("disk", "file_lock") and wait.on is not None:
            self.files[link(self.root, pid, f"fd/{wait.on}") or ""] += 1
        if wait.kind in ("running", "sleep", "child", "disk", "file_lock"):
            return wait.kind
        if wait.on is None or wait.kind not in ("io", "poll") or self._is_loop(wait):
            return None
        polled = wait.kind == "poll"
        numbers = mem.read_polled(self.root, pid, wait.on, wait.polled) if polled else [wait.on]
        targets = [link(self.root, pid, f"fd/{number}") or "" for number in numbers]
        for inode in filter(None, map(fd.socket_inode, targets)):
            if inode in peers or inode in clients:
                return peers.get(inode, "client")
        if targets and all(each.startswith("pipe:") for each in targets):
            return "child"
        if not polled and targets[0].startswith("/") and not targets[0].startswith("/dev/"):
            self.files[targets[0]] += 1
            return "disk"
        return None

    @staticmethod
    def _is_loop(wait: Wait) -> bool:
        return wait.kind == "poll" and wait.polled > MOST_POLLED
