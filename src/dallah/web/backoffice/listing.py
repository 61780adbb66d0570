"""What list pages share: the search box, tabs and pages."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from django.core.paginator import Page, Paginator
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest
from django_stubs_ext import StrOrPromise

from dallah.shop.text import bare, one_line
from dallah.web.backoffice.lookup.indexes import ALIKE, GAPS, MARKS
from dallah.web.backoffice.lookup.newest import Search, newest

Row = TypeVar("Row", bound=Model)

PAGE_SIZE = 25
COUNTED_AHEAD = 1000  # rows past the page
LONGEST_SEARCH = 100
MOST_WORDS = 6

_ANY_SPELLING = {letter: f"[{letters}]" for letters in ALIKE for letter in letters}


class Tab(NamedTuple):
    key: str
    label: StrOrPromise
    current: bool


def tabs_of(request: HttpRequest, labels: Mapping[str, StrOrPromise]) -> tuple[str, list[Tab]]:
    """Return the tab that `?tab=` selects, or else the first, and all the tabs to show."""
    asked = request.GET.get("tab", "")
    chosen = asked if asked in labels else next(iter(labels))
    return chosen, [Tab(key, label, key == chosen) for key, label in labels.items()]


def search_of(request: HttpRequest) -> str:
    return one_line(bare(request.GET.get("q", "")[:LONGEST_SEARCH]))[:LONGEST_SEARCH]


def words_of(search: str) -> tuple[str, ...]:
    return tuple(search.split()[:MOST_WORDS])


def has_words(column: str, search: str) -> Q:
    """Match rows with every word in `column`, ignoring hamzas, vowel marks and inner spaces."""
    return Q(*(_has_word(column, word) for word in words_of(search)))


def _has_word(column: str, word: str) -> Q:
    """One letter may have to be sought in every row, and SQLite matches patterns in Python."""
    if len(word) == 1 and (word.isascii() or word.lower() == word.upper()):
        spellings = next((letters for letters in ALIKE if word in letters), word)
        return Q(*((f"{column}__icontains", each) for each in spellings), _connector=Q.OR)
    return Q((f"{column}__iregex", _pattern_of(word)))


def _pattern_of(word: str) -> str:
    """A match may cross a gap only if it begins a word.

    So عبدالرحمن finds عبد الرحمن, but حمد does not find صلاح مدني.
    """

    def letters(text: str, between: str) -> str:
        return f"[{between}]*".join(_ANY_SPELLING.get(each, re.escape(each)) for each in text)

    as_typed = letters(word, MARKS)
    if joined := "".join(each for each in word if each not in GAPS):
        return f"{as_typed}|(?:^|[{GAPS}]){letters(joined, MARKS + GAPS)}"
    return as_typed


class Pages(Paginator):  # type: ignore[type-arg]
    """A paginator that counts rows only up to `reach`, because a full count is slow."""

    def __init__(self, rows: Any, count: int, reach: int | None = None) -> None:
        super().__init__(rows, PAGE_SIZE)
        self.__dict__["count"] = count
        self.has_more = reach is not None and count >= reach


def reach_of(request: HttpRequest, *, searching: bool) -> int:
    """Return how many rows to count. A search only needs to know if there is a next page."""
    return _number_of(request) * PAGE_SIZE + (1 if searching else COUNTED_AHEAD)


def page_of(request: HttpRequest, rows: QuerySet[Row]) -> Page[Row]:
    reach = reach_of(request, searching=False)
    skipped = reach - COUNTED_AHEAD - PAGE_SIZE
    # Far down a list, only the keys are skipped, and only once. An index may have them all.
    if skipped > COUNTED_AHEAD and (keys := list(rows.values_list("pk", flat=True)[skipped:reach])):
        page = page_in(request, Pages(rows, skipped + len(keys), reach))
        page.object_list = rows.filter(pk__in=keys[:PAGE_SIZE])
        return page
    return page_in(request, Pages(rows, rows.order_by()[:reach].count(), reach))


def page_in(request: HttpRequest, pages: Pages) -> Page[Any]:
    return pages.get_page(_number_of(request))


def page_of_found(request: HttpRequest, rows: QuerySet[Row], key: str, search: Search) -> Page[Row]:
    """Return a page of the rows that `search` finds, in descending order of `key`."""
    reach = reach_of(request, searching=True)
    keys = newest(rows, key, search, reach)
    page = page_in(request, Pages(keys, len(keys), reach))
    page.object_list = list(rows.filter(**{f"{key}__in": page.object_list}).order_by(f"-{key}"))
    return page


def _number_of(request: HttpRequest) -> int:
    asked = request.GET.get("page", "")
    return max(1, int(asked)) if re.fullmatch(r"\d{1,12}", asked) else 1
