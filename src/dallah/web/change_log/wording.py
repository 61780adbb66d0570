"""Finding the other language of a message that a view has already translated."""

import re
from functools import cache
from typing import NamedTuple

from babel.messages import mofile
from django.conf import settings

from dallah.shop.accounts.log import Subject, Words, in_both
from dallah.shop.money import CURRENCIES, currency_symbol
from dallah.shop.text import in_english, one_line

_BLANK = re.compile(r"%\((\w+)\)[sd]")
# The log outlives a customer's erasure, so what fills these blanks is never copied into it.
_PERSONAL = frozenset({"phone", "email", "customer"})


class _Phrase(NamedTuple):
    arabic: tuple[str, ...]  # one form, or the six of a plural
    english: tuple[str, ...]


def both_ways(message: str, subject: Subject | None = None) -> Words:
    """`message` is in the active language. Text that is in no catalog stays as it is."""
    message = one_line(message)
    for pattern, phrase, form in _patterns(english=in_english()):
        if found := pattern.fullmatch(message):
            blanks = {name: _blank(name, text, subject) for name, text in found.groupdict().items()}
            count = _count(found, form)
            arabic = phrase.arabic[min(_arabic_form(count), len(phrase.arabic) - 1)]
            english = phrase.english[0 if count == 1 else -1]
            return Words(_fill(arabic, blanks, 0, count), _fill(english, blanks, 1, count))
    return Words(message, message)


def _count(found: re.Match[str], form: int) -> int:
    """Arabic spells out none, one and two; English, one."""
    numbers = [text for text in found.groups() if text.isdecimal() and len(text) < 10]
    named = found.groupdict().get("count", "")
    if named in numbers:
        return int(named)
    if in_english():
        return 1 if form == 0 else int(numbers[0]) if numbers else 3
    return int(numbers[0]) if form > 2 and numbers else form


def _arabic_form(count: int) -> int:
    return count if count < 3 else 3 if 3 <= count % 100 <= 10 else 4 if count % 100 > 10 else 5


def _blank(name: str, text: str, subject: Subject | None) -> Words:
    if name in _PERSONAL:
        return Words("…", "…")
    if subject and text in subject.name:
        return subject.name
    for currency in CURRENCIES:
        symbol = currency_symbol(currency)
        number = text.replace(symbol, "").strip()
        if symbol in text and re.fullmatch(r"-?[0-9,]+\.[0-9]+", number):
            arabic = in_both(lambda: currency_symbol(currency)).ar  # noqa: B023 (called at once)
            return Words(f"{number} {arabic}", f"{currency} {number}")
    return Words(text, text)


def _fill(text: str, blanks: dict[str, Words], language: int, count: int) -> str:
    return _BLANK.sub(lambda b: blanks[b[1]][language] if b[1] in blanks else str(count), text)


@cache
def _patterns(*, english: bool) -> list[tuple["_Pattern", _Phrase, int]]:
    """Those with the most fixed text first, so that “%(name)s saved” cannot shadow another."""
    found = [
        (_Pattern(text), phrase, form)
        for phrase in _phrases()
        for form, text in enumerate(phrase.english if english else phrase.arabic)
    ]
    return sorted(found, key=lambda each: -len(_BLANK.sub("", each[0].text)))


class _Pattern(NamedTuple):
    """Compiled only once a message has its fixed parts, since there are thousands."""

    text: str

    def fullmatch(self, message: str) -> re.Match[str] | None:
        parts = _BLANK.split(self.text)
        fixed, names = parts[::2], parts[1::2]
        if not all(each in message for each in fixed) or not any(map(str.isalpha, "".join(fixed))):
            return None
        groups = [
            f"(?P={name})" if name in names[:at] else f"(?P<{name}>.*?)"
            for at, name in enumerate(names)
        ]
        pairs = zip(fixed, [*groups, ""], strict=True)
        return re.fullmatch("".join(re.escape(text) + group for text, group in pairs), message)


def _phrases() -> list[_Phrase]:
    phrases = []
    for locale in settings.LOCALE_PATHS:
        for path in locale.glob("ar/LC_MESSAGES/django.mo"):
            with path.open("rb") as file:
                catalog = mofile.read_mo(file)
            phrases += [_Phrase(_forms(m.string), _forms(m.id)) for m in catalog if m.id]
    return phrases


def _forms(text: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    return tuple(map(one_line, [text] if isinstance(text, str) else text or [""]))
