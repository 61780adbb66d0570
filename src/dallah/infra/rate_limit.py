"""Rate limits shared by all processes of one server. They never touch the shop's database."""

import math
import time
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

from django.utils.crypto import salted_hmac

from dallah.infra.settings import settings
from dallah.infra.shared_table import shared_or_own_table

SLOTS = 65536


class RateLimited(Exception):
    def __init__(self, retry_after: int) -> None:
        super().__init__(f"Try again in {retry_after} s.")
        self.retry_after = retry_after


@dataclass(frozen=True)
class RateLimit:
    """`count` hits at once, which come back evenly over `seconds`.

    A slot holds the time at which its key has its whole allowance again. Keys that share a
    slot share an allowance; the hash is secret, so nobody can arrange that.
    """

    name: str
    count: int
    seconds: int

    def hit(self, key: str) -> None:
        if not settings().rate_limits:
            return
        digest = salted_hmac(self.name, key, algorithm="sha256").digest()
        slot = int.from_bytes(digest[:4]) % SLOTS
        table = shared_or_own_table(f"limit-{self.name}", SLOTS)
        period = self.seconds * 10**9
        with table.locked():
            now = time.time_ns()
            # The upper bound forgets time "owed" only because the clock was set back.
            table.slots[slot] = min(max(table.slots[slot], now), now + period)
            full_at = table.slots[slot] + period // self.count
            if full_at > now + period:
                raise RateLimited(math.ceil((full_at - now - period) / 10**9))
            table.slots[slot] = full_at


def address_key(address: str) -> str:
    """What counts as one client: an IPv4 address, or the /64 that an IPv6 subscriber holds."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))
    return address
