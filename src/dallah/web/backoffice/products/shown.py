"""Telling which fields the merchant touched, so that an old form undoes nobody's change.

The form carries one hidden field with a short digest of each value that it first showed.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from hashlib import blake2b
from typing import TypeVar

Key = TypeVar("Key")


def digests(names: Sequence[str], values: Mapping[str, object]) -> str:
    return " ".join(_digest(values[name]) for name in names)


def unlike(shown: str, names: Sequence[str], values: Mapping[str, object]) -> set[str]:
    """The names whose values are not what was shown. In a new row, that is all of them."""
    before = dict(zip(names, shown.split(), strict=False))
    return {name for name in values if before.get(name) != _digest(values[name])}


def list_digests(entries: Mapping[Key, str]) -> str:
    """For an ordered list whose entries each have a text, such as pictures with descriptions."""
    return " ".join(f"{_digest(key)}:{_digest(text)}" for key, text in entries.items())


def merged(shown: str, typed: Mapping[Key, str], stored: Mapping[Key, str]) -> dict[Key, str]:
    """The `stored` list, with only what the merchant added, removed, retyped or moved."""
    before = dict(entry.partition(":")[::2] for entry in shown.split())
    kept = {}
    for key, text in typed.items():
        if before.get(_digest(key)) != _digest(text):
            kept[key] = text
        elif key in stored:
            kept[key] = stored[key]
    kept |= {k: text for k, text in stored.items() if k not in typed and _digest(k) not in before}
    order = [_digest(key) for key in typed]
    staying = [each for each in before if each in order]
    if order[: len(staying)] != staying:  # the merchant chose an order
        return kept
    return {key: kept[key] for key in (*stored, *kept) if key in kept}


def _digest(value: object) -> str:
    if isinstance(value, datetime):
        value = int(value.timestamp()) // 60  # the form shows no seconds
    elif isinstance(value, str):
        value = value.splitlines()  # browsers send their own line ends
    return blake2b(repr(value).encode(), digest_size=6).hexdigest()
