"""What list pages share: the search box, tabs and pages."""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest
from django_stubs_ext import StrOrPromise

from dallah.shop.text import bare, one_line

Row = TypeVar("Row", bound=Model)

PAGE_SIZE = 25
LONGEST_SEARCH = 100
MOST_WORDS = 6

_ALIKE = ("اأإآ", "ةه", "يى", *(f"{digit}{chr(0x660 + digit)}" for digit in range(10)))
_ANY_SPELLING = {letter: f"[{letters}]" for letters in _ALIKE for letter in letters}
_MARKS = "[\u0640\u064b-\u0652]*"


class Tab(NamedTuple):
    key: str
    label: StrOrPromise
    current: bool


def tabs_of(request: HttpRequest, labels: Mapping[str, StrOrPromise]) -> tuple[str, list[Tab]]:
    """The key that `?tab=` asks for, or else the first, and the tabs to show."""
    asked = request.GET.get("tab", "")
    chosen = asked if asked in labels else next(iter(labels))
    return chosen, [Tab(key, label, key == chosen) for key, label in labels.items()]


def search_of(request: HttpRequest) -> str:
    return one_line(bare(request.GET.get("q", "")[:LONGEST_SEARCH]))[:LONGEST_SEARCH]


def has_words(column: str, search: str) -> Q:
    """Every word is in `column`, with or without hamzas and vowel marks."""
    patterns = (
        _MARKS.join(_ANY_SPELLING.get(letter, re.escape(letter)) for letter in word)
        for word in search.split()[:MOST_WORDS]
    )
    return Q(*((f"{column}__iregex", pattern) for pattern in patterns))


def page_of(request: HttpRequest, rows: QuerySet[Row]) -> Page[Row]:
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
