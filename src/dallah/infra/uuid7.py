"""UUID version 7 (RFC 9562), which the standard library has only from Python 3.14."""

import secrets
from datetime import datetime
from uuid import UUID


def uuid7(at: datetime) -> UUID:
    """Return a UUID with 48 bits of milliseconds and 74 random bits, so ids sort by `at`."""
    milliseconds = int(at.timestamp() * 1000)
    high = milliseconds << 16 | 0x7 << 12 | secrets.randbits(12)
    return UUID(int=high << 64 | 0b10 << 62 | secrets.randbits(62))


def first_uuid7(at: datetime) -> UUID:
    """Return a lower bound for the ids made at `at` or later."""
    return UUID(int=int(at.timestamp() * 1000) << 80)


def milliseconds_of(made: UUID) -> int:
    """Return when an id was made, in milliseconds since 1970."""
    return made.int >> 80
