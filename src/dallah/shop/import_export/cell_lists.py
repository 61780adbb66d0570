"""Splits and joins cells that hold lists: categories, pictures, tags and attributes."""

import re
from collections.abc import Iterable
from functools import lru_cache

from dallah.shop.import_export.records import Path

_NEXT_ADDRESS = re.compile(r"\s*[|\n]\s*|[\s,;،]+(?=https?://)", re.IGNORECASE)
# A comma between categories, unlike those in `1,5 kg` and `Food, Beverages & Tobacco`.
_NEXT_CATEGORY = re.compile(
    r"(?<!\\)[,،](?!(?<=\d.)\d| (?:[^,،>]{0,40}(?:, [^,،>]{0,40}){0,3}(?: &| and | و)))"
)
# A semicolon, unless it ends an entity such as `&amp;`.
_SEMICOLON = re.compile(r"(\\.|&#?\w{1,8};)|[;؛]")
_WORD_MARKS = "|,،"


def joined(items: Iterable[str]) -> str:
    found = list(items)
    return " | ".join(found).strip() if any(found) else ""


def escaped(name: str, marks: str = "|>") -> str:
    if set(name).isdisjoint(f"\\{marks}"):
        return name
    return re.sub(rf"[\\{marks}]", r"\\\g<0>", name)


def joined_words(words: Iterable[str]) -> str:
    return joined(escaped(word, _WORD_MARKS) for word in words)


def words_of(text: str) -> list[str]:
    return items_of(text, _WORD_MARKS) if text else []


def joined_labelled_lists(lists: Iterable[tuple[str, list[str]]]) -> str:
    return joined(
        f"{escaped(label, '|:')}: {', '.join(escaped(each, _WORD_MARKS) for each in words)}"
        if label or any(words)
        else ""
        for label, words in lists
    )


def labelled_lists_of(text: str) -> list[tuple[str, list[str]]]:
    """Parse `Origin: Yemen, Ethiopia | Roast: Dark`. Text without a colon has no label."""
    lists = []
    for item in _split(text, "|") if text else ():
        label, *rest = _split(item, ":")
        lists.append(
            (_unescaped(label), words_of(":".join(rest))) if rest else ("", words_of(item))
        )
    return lists


def items_of(text: str, separators: str = "|") -> list[str]:
    return [_unescaped(item) for item in _split(text, separators)]


@lru_cache(maxsize=2048)
def paths_of(text: str, separators: str) -> tuple[Path, ...]:
    """Parse `Drinks > Coffee | Gifts`. Blank names are kept, so that translations line up.

    Without `separators`, a text that has no `|` is split at its semicolons, or else its commas.
    """
    if not separators:
        if "|" not in text:
            text = _SEMICOLON.sub(lambda found: found[1] or "|", text)
        text, separators = text if "|" in text else _NEXT_CATEGORY.sub("|", text), "|"
    return tuple(tuple(items_of(path, ">")) for path in _split(text, separators))


def has_semicolons(text: str) -> bool:
    return any(not found[1] for found in _SEMICOLON.finditer(text))


def addresses_of(text: str) -> list[str]:
    return [each for each in _NEXT_ADDRESS.split(text.strip(",; ")) if each]


def _split(text: str, separators: str) -> list[str]:
    """Split on the separators, except where a backslash escapes one."""
    return re.findall(rf"((?:\\.|[^{separators}])*)[{separators}]", f"{text} {separators[0]}")


def _unescaped(item: str) -> str:
    return re.sub(r"\\([\\|>,،:;؛])", r"\1", item).strip()
