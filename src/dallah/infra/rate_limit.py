"""Rate limits that a server's processes share, as do all instances through Valkey.

They never touch the shop's database.
"""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

from django.db import transaction
from django.utils.crypto import salted_hmac

from dallah.infra.filesystem.shared_table import shared_or_own_table
from dallah.infra.network.shared_cache import CacheUnavailable, shared_cache
from dallah.infra.settings import settings

SLOTS = 65536

# The same algorithm as `_hit_here`, in microseconds on Valkey's clock. It returns how long to wait.
# ARGV: the period, one hit's share of it, and 0 to check without counting.
_HIT = """
local time, period = redis.call('TIME'), tonumber(ARGV[1])
local now = time[1] * 1000000 + time[2]
local owed = math.min(math.max((redis.call('GET', KEYS[1]) or 0) - now, 0), period) + ARGV[2]
if owed > period then return owed - period end
if ARGV[3] == '0' then return 0 end
redis.call('SET', KEYS[1], string.format('%.0f', now + owed), 'PX', math.ceil(owed / 1000))
return 0
"""


class RateLimited(Exception):
    def __init__(self, retry_after: int) -> None:
        super().__init__(f"Try again in {retry_after} s.")
        self.retry_after = retry_after


@dataclass(frozen=True)
class RateLimit:
    """A token bucket that allows `count` hits at once, and refills evenly over `seconds`.

    Each slot holds the time at which its bucket will be full again. Keys that hash to one slot
    share a bucket, but the hash is keyed, so nobody can arrange that.

    A limit whose keys are addresses can have a `network_count`, which all the IPv6 addresses of one
    network share.
    """

    name: str
    count: int
    seconds: int
    network_count: int | None = None

    def hit(self, key: str) -> None:
        if not settings().rate_limits:
            return
        digest = self._digest(key)
        if wait := self._wait_everywhere(digest, counting=True):
            raise RateLimited(wait)
        self._hit_here(digest)  # always counted locally too, since Valkey may evict or restart
        if wider := self._for_network(key):
            wider.hit(network_key(key))

    def for_transaction(self, key: str) -> Callable[[], None]:
        """Return a `hit` to call inside the next transaction, which must not wait for Valkey.

        Valkey is checked now and updated after the commit, so concurrent hits can exceed its count.
        """
        if not settings().rate_limits:
            return lambda: None
        digest = self._digest(key)
        wait = self._wait_everywhere(digest, counting=False)
        wider = self._for_network(key)
        hit_network = wider.for_transaction(network_key(key)) if wider else lambda: None

        def hit() -> None:
            if wait:
                raise RateLimited(wait)
            self._hit_here(digest)
            hit_network()
            transaction.on_commit(lambda: self._wait_everywhere(digest, counting=True))

        return hit

    def _for_network(self, key: str) -> "RateLimit | None":
        if self.network_count is None or network_key(key) == key:
            return None
        return RateLimit(f"{self.name}-network", self.network_count, self.seconds)

    def _digest(self, key: str) -> bytes:
        return salted_hmac(self.name, key, algorithm="sha256").digest()

    def _wait_everywhere(self, digest: bytes, *, counting: bool) -> int:
        if valkey := shared_cache():
            key, period = f"{valkey.prefix}limit:{digest[:12].hex()}", self.seconds * 10**6
            with suppress(CacheUnavailable):
                wait: int = valkey.run(_HIT, [key], period, period // self.count, int(counting))
                return math.ceil(wait / 10**6)
        return 0

    def _hit_here(self, digest: bytes) -> None:
        slot = int.from_bytes(digest[:4]) % SLOTS
        table = shared_or_own_table(f"limit-{self.name}", SLOTS)
        period = self.seconds * 10**9
        with table.locked():
            now = time.time_ns()
            # The upper bound discards a time that is ahead only because the clock was set back.
            table.slots[slot] = min(max(table.slots[slot], now), now + period)
            full_at = table.slots[slot] + period // self.count
            if full_at > now + period:
                raise RateLimited(math.ceil((full_at - now - period) / 10**9))
            table.slots[slot] = full_at


def address_key(address: str) -> str:
    """Return the key for one client: an IPv4 address, or the /64 that an IPv6 subscriber holds."""
    if ":" not in address:
        return address
    try:
        parsed = ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))
    return address


def network_key(client: str) -> str:
    """Return the /48 around an IPv6 `address_key`, the most that one subscriber usually gets.

    Any other key is returned unchanged.
    """
    return str(ip_network(client).supernet(new_prefix=48)) if client.endswith("/64") else client
