"""Sentences that are put into English or Arabic only when they are shown, without Django.

    from dallah.capacity.wording import gettext_lazy as _

    said = _("{name} used {cores:.1f} cores.", name="nginx", cores=1.5)
    str(said), said.render("ar")

A value is a number, a string (a name or a command: never translated) or another `Text`.
"""

import gettext
import io
import pkgutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from string import Formatter
from typing import ClassVar

from dallah.capacity.invocation import as_typed

LANGUAGES = ("en", "ar")


@dataclass(frozen=True)
class Text:
    package: ClassVar = "dallah.capacity"  # whose catalog is used; a subclass may name another

    template: str
    values: Mapping[str, object] = field(default_factory=dict)

    def render(self, language: str = "en") -> str:
        parts, template = [], _catalog(self.package, language).gettext(self.template)
        for literal, name, spec, _ in Formatter().parse(template):
            parts.append(as_typed(literal))
            if name is not None:
                parts.append(_shown(self.values[name], spec or "", language))
        return "".join(parts)

    def __str__(self) -> str:
        return self.render()


def gettext_lazy(template: str, /, **values: object) -> Text:
    return Text(template, values)


def as_code(text: str) -> str:
    """Mark a value as something to type, or as a name from a program."""
    return f"`{text}`"


def joined(texts: Iterable[Text | str], separator: str = " ") -> Text:
    values = {f"part{number}": text for number, text in enumerate(texts)}
    return Text(separator.join(f"{{{name}}}" for name in values) or " ", values)


def duration(seconds: float) -> Text:
    if seconds < 1:
        return gettext_lazy("{count:.1f} s", count=seconds)
    if seconds < 120:
        return gettext_lazy("{count:.0f} s", count=seconds)
    if seconds < 7200:
        return gettext_lazy("{count:.0f} min", count=seconds / 60)
    return gettext_lazy("{count:.1f} h", count=seconds / 3600)


def _shown(value: object, spec: str, language: str) -> str:
    if isinstance(value, Text):
        return value.render(language)
    shown = as_typed(format(value, spec))
    # The value is bidi-isolated, or a right-to-left sentence would show "--workers 5" as "workers
    # 5--".
    return f"\u2066{shown}\u2069" if language == "ar" else shown


@cache
def _catalog(package: str, language: str) -> gettext.NullTranslations:
    if language not in LANGUAGES[1:]:
        return gettext.NullTranslations()
    # Not `gettext.translation`, which cannot read from a zip.
    compiled = pkgutil.get_data(package, f"locale/{language}/LC_MESSAGES/django.mo")
    return gettext.GNUTranslations(io.BytesIO(compiled or b""))
