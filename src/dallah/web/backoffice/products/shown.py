"""Telling which fields the merchant touched, so that an old form undoes nobody's change.

The form carries one hidden field with a short digest of each value that it first showed.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from hashlib import blake2b


def digests(names: Sequence[str], values: Mapping[str, object]) -> str:
    return " ".join(_digest(values[name]) for name in names)


def unlike(shown: str, names: Sequence[str], values: Mapping[str, object]) -> set[str]:
    """The names whose values are not what was shown. In a new row, that is all of them."""
    before = dict(zip(names, shown.split(), strict=False))
    return {name for name in values if before.get(name) != _digest(values[name])}


def _digest(value: object) -> str:
    if isinstance(value, datetime):
        value = int(value.timestamp()) // 60  # the form shows no seconds
    elif isinstance(value, str):
        value = value.splitlines()  # browsers send their own line ends
    return blake2b(repr(value).encode(), digest_size=6).hexdigest()
