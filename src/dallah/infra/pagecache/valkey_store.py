"""The page store that instances share through Valkey. It falls back to the local store.

The clock and every key's last purge are fields of one hash, so eviction removes all of them or
none. The hash has a random epoch that begins with the server's run id, and a page is fresh only
within its epoch. So an evicted hash, or an old one that a restart loads from disk, causes a miss.
"""

import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import blake2b
from itertools import count
from typing import NamedTuple

from dallah.infra.network.shared_cache import RUN_ID, CacheUnavailable, SharedCache
from dallah.infra.pagecache.local_store import LocalStore
from dallah.infra.pagecache.pages import Page, Stamp
from dallah.infra.pagecache.store import PurgeEntry, RenderTurn, Stamped
from dallah.infra.pagecache.versions import EVERYTHING, LOG_SLOTS, slots_of

# Short, because an instance that freezes while rendering blocks the others for this long.
RENDER_LEASE_SECONDS = 1.5
LARGEST_SHARED = 4 * 2**20
MOST_KNOWN_FRESH = 10_000
MAX_PENDING = 200  # pending entries; with more, one purge of everything replaces them

# KEYS: versions. ARGV: run id, token.
_STAMP = """
local epoch = redis.call('HGET', KEYS[1], 'epoch')
if not epoch or epoch:sub(1, #ARGV[1]) ~= ARGV[1] then
    if epoch then redis.call('DEL', KEYS[1]) end
    epoch = ARGV[1] .. ARGV[2]
    redis.call('HSET', KEYS[1], 'epoch', epoch)
end
local clock = tonumber(redis.call('HGET', KEYS[1], 'clock') or 0)
"""
_NOW = f"{_STAMP} return {{epoch, clock}}"
# KEYS: versions, page, lease. ARGV: run id, token, lease in ms.
_TURN = (
    _STAMP
    + """
local page = redis.call('HMGET', KEYS[2], 'epoch', 'clock', 'slots')
if page[1] == epoch then
    local fresh = true
    for slot in page[3]:gmatch('%d+') do
        local purged = tonumber(redis.call('HGET', KEYS[1], slot) or 0)
        fresh = fresh and purged <= tonumber(page[2])
    end
    if fresh then return {epoch, clock, 0, redis.call('HGET', KEYS[2], 'content')} end
end
return {epoch, clock, redis.call('SET', KEYS[3], ARGV[2], 'NX', 'PX', ARGV[3]) and 1 or 0, ''}
"""
)
# KEYS: page, lease. ARGV: token, then to keep a page its life in ms, epoch, clock, slots, content.
_END_TURN = """
if ARGV[2] then
    redis.call('HSET', KEYS[1], 'epoch', ARGV[3], 'clock', ARGV[4], 'slots', ARGV[5],
        'content', ARGV[6])
    redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
if redis.call('GET', KEYS[2]) == ARGV[1] then redis.call('DEL', KEYS[2]) end
"""
# KEYS: versions. ARGV, for each line: the field that says it is done, its mark, its slots.
_PURGE = """
for at = 1, #ARGV, 3 do
    if redis.call('HGET', KEYS[1], ARGV[at]) ~= ARGV[at + 1] then
        local clock = redis.call('HINCRBY', KEYS[1], 'clock', 1)
        for slot in ARGV[at + 2]:gmatch('%d+') do redis.call('HSET', KEYS[1], slot, clock) end
        redis.call('HSET', KEYS[1], ARGV[at], ARGV[at + 1])
    end
end
"""


class _Moment(NamedTuple):
    stamp: Stamp
    # The stamps and slots of older pages found fresh at this stamp.
    fresh: set[tuple[Stamp, tuple[int, ...]]]


class ValkeyStore:
    def __init__(self, valkey: SharedCache) -> None:
        self._valkey = valkey
        self._versions = f"{valkey.prefix}versions"
        self._own = LocalStore()
        # Purges that have not reached Valkey. This process trusts no page from it until they have.
        self._pending: list[PurgeEntry] = []
        self._pending_lock = threading.Lock()
        self._asking, self._tickets, self._asked_at = threading.Lock(), count(1), 0
        self._moment = _Moment(Stamp("none", 0), set())

    def now(self) -> Stamp:
        try:
            self._send_pending()
            epoch, clock = self._valkey.run(_NOW, [self._versions], RUN_ID, secrets.token_hex(8))
        except CacheUnavailable:
            return self._own.now()
        return Stamp(epoch.decode(), clock)

    def is_fresh(self, page: Stamped) -> bool:
        try:
            if self._pending:
                self._send_pending()
            now, fresh = self._latest()
            if page.stamp == now or (page.stamp, page.slots) in fresh:
                return now.epoch.startswith(self._valkey.run_id)
            epoch, *purged = self._valkey.call("HMGET", self._versions, "epoch", *page.slots)
        except CacheUnavailable:
            return self._own.is_fresh(page)
        is_fresh = (
            epoch == page.stamp.epoch.encode()
            and page.stamp.epoch.startswith(self._valkey.run_id)
            and max(map(int, filter(None, purged)), default=0) <= page.stamp.clock
        )
        if is_fresh and now.epoch == page.stamp.epoch and len(fresh) < MOST_KNOWN_FRESH:
            fresh.add((page.stamp, page.slots))
        return is_fresh

    def _latest(self) -> _Moment:
        """Return Valkey's clock as of some time after this call began.

        Concurrent requests share one read (request coalescing), provided that it was sent after
        each of them arrived.
        """
        ticket = next(self._tickets)
        with self._asking:
            if self._asked_at < ticket:
                asked_at = next(self._tickets)
                epoch, clock = self._valkey.call("HMGET", self._versions, "epoch", "clock")
                stamp = Stamp(epoch.decode() if epoch else "none", int(clock or 0))
                if stamp != self._moment.stamp:
                    self._moment = _Moment(stamp, set())
                self._asked_at = asked_at
            return self._moment

    @contextmanager
    def turn(self, key: str) -> Iterator[RenderTurn]:
        name = blake2b(key.encode(), digest_size=16).hexdigest()
        keys = [f"{self._valkey.prefix}{kind}:{name}" for kind in ("page", "lease")]
        token = secrets.token_hex(8)
        try:
            found, stamp = self._wait(key, keys, token)
        except CacheUnavailable:
            with self._own.turn(key) as turn:
                yield turn
            return
        rendered: list[Page] = []
        try:
            yield RenderTurn(found, stamp, rendered.append)
        finally:
            if not found:
                with suppress(CacheUnavailable):
                    self._valkey.run(_END_TURN, keys, token, *_fields(rendered))

    def purge(self, lines: Sequence[PurgeEntry]) -> None:
        try:
            self._own.purge(lines)
        finally:
            try:
                self._send_pending()
                self._send(lines)
            except CacheUnavailable:
                with self._pending_lock:
                    pending = [*self._pending, *lines]
                    everything = [PurgeEntry(0, time.time_ns(), EVERYTHING)]
                    self._pending = pending if len(pending) <= MAX_PENDING else everything

    def _wait(self, key: str, keys: list[str], token: str) -> tuple[Page | None, Stamp]:
        lease = int(RENDER_LEASE_SECONDS * 1000)
        give_up, pause = time.monotonic() + RENDER_LEASE_SECONDS + 0.3, 0.002
        self._send_pending()
        while True:
            epoch, clock, is_ours, content = self._valkey.run(
                _TURN, [self._versions, *keys], RUN_ID, token, lease
            )
            stamp = Stamp(epoch.decode(), clock)
            if content:
                page = Page.from_bytes(content, key)
                return page if page and page.expires > time.time() else None, stamp
            if is_ours or time.monotonic() > give_up:
                return None, stamp
            time.sleep(pause)
            pause = min(pause * 1.5, 0.05)

    def _send_pending(self) -> None:
        if pending := self._pending:
            self._send(pending)
            with self._pending_lock:
                self._pending = [line for line in self._pending if line not in pending]

    def _send(self, lines: Sequence[PurgeEntry]) -> None:
        arguments: list[str | int] = []
        for line in lines:
            arguments += f"line:{line.id % LOG_SLOTS}", line.mark, _spaced(slots_of(line.keys))
        if arguments:
            self._valkey.run(_PURGE, [self._versions], *arguments)


def _fields(rendered: list[Page]) -> list[str | bytes | int]:
    for page in rendered:
        life = int((page.expires - time.time()) * 1000)
        if life > 0 and page.size <= LARGEST_SHARED:
            return [life, *page.stamp, _spaced(page.slots), page.to_bytes()]
    return []


def _spaced(slots: tuple[int, ...]) -> str:
    return " ".join(map(str, slots))
