"""Runs a search and returns the matching product ids, best match first."""

from dataclasses import dataclass, field, replace

from dallah.shop.search.analyser import code_term, fold, needed_words
from dallah.shop.search.backends import count, one_search, terms_of, with_term
from dallah.shop.search.fallbacks import interpretations
from dallah.shop.search.matches import Restriction
from dallah.shop.search.query_expansion import MOST_WORDS, expand_query
from dallah.shop.search.ranking import MOST_RESULTS, Ranking
from dallah.shop.search.sorting import first_in_order, sort_ids
from dallah.shop.search.terms import TEXT
from dallah.shop.search.tiers import QueryWord, Tier
from dallah.shop.search.vocabulary import Vocabulary
from dallah.shop.text import one_line

LONGEST_QUERY = 200  # characters that are searched for
LONGEST_READ = 1000  # characters that are read, to say which words were past the limits
MOST_IGNORED = 20  # words that are listed


@dataclass(frozen=True)
class SearchResult:
    ids: list[int] = field(default_factory=list)
    count: int = 0  # of the matches, up to `MOST_RESULTS` at most
    more: bool = False  # there are matches beyond `count`
    corrected: str = ""  # what was searched for instead, after a typo or the wrong keyboard
    ignored: tuple[str, ...] = ()  # words that were not searched for; "…" if there are more
    words: frozenset[str] = frozenset()  # for `highlight`
    missed: bool = False  # nothing matches, whatever the filters


def find(query: str) -> list[int]:
    return search(query).ids


@one_search()
def search(
    query: str,
    *,
    among: Restriction | None = None,
    limit: int = MOST_RESULTS,
    typing: bool = False,
    counting: bool = False,
) -> SearchResult:
    """Search the published products.

    `among` restricts the search to some products; if it has an order, that replaces the ranking.
    `typing` says that the last word may be unfinished. Without `counting`, `SearchResult.count`
    stops early.
    """
    searched, surplus = _within_limits(query)
    if not searched:
        return SearchResult()
    found = _search(searched, among, min(limit, MOST_RESULTS), typing, counting)
    if not (surplus or found.ignored or len(query) > LONGEST_READ):
        return found
    ignored = tuple(dict.fromkeys([*found.ignored, *surplus]))
    if len(ignored) > MOST_IGNORED or len(query) > LONGEST_READ:
        ignored = (*ignored[:MOST_IGNORED], "…")
    return replace(found, ignored=ignored)


def _within_limits(query: str) -> tuple[str, list[str]]:
    """Return the part of a query that is searched for, and the words past the limits."""
    whole = one_line(query[:LONGEST_READ])
    searched = whole[:LONGEST_QUERY]
    if whole[LONGEST_QUERY : LONGEST_QUERY + 1].strip():  # it was cut inside a word
        searched = searched.rpartition(" ")[0] or searched
    rest = whole[len(searched) :]
    return searched, needed_words(searched)[MOST_WORDS:] + (needed_words(rest) if rest else [])


def _search(
    query: str, among: Restriction | None, limit: int, typing: bool, counting: bool
) -> SearchResult:
    if coded := with_term(code_term(query)):
        return _with_code(coded, query, among, limit)
    # Counting under a filter costs a look-up for each match, so it stops a few pages ahead.
    filtered = among is not None
    count_to = min(limit + 48 if filtered else MOST_RESULTS, MOST_RESULTS) if counting else 0
    for text, slots, ignored in interpretations(query, typing=typing):
        ranking = Ranking(slots, text, among, count_to)
        if ranking.count or (filtered and count(ranking.match, 1)):
            found = replace(_results(ranking, slots, among, limit), ignored=tuple(ignored))
            return found if text == query else replace(found, corrected=found.corrected or text)
    return SearchResult(missed=True)


def _with_code(coded: list[int], query: str, among: Restriction | None, limit: int) -> SearchResult:
    """Return the product with this SKU or barcode, then exact word matches. No typos are tried."""
    slots = expand_query(query, Vocabulary(), typing=False)
    found = SearchResult()
    if slots and all(slot.is_known for slot in slots):
        found = _results(Ranking(slots, query, among, MOST_RESULTS), slots, among, MOST_RESULTS)
    ids = list(dict.fromkeys([*coded, *found.ids]))[:MOST_RESULTS]
    if among is not None:
        kept = list(among.products(len(ids)).filter(pk__in=ids).values_list("pk", flat=True))
        ids = kept if among.order else sorted(kept, key=ids.index)
    return SearchResult(ids[:limit], len(ids), found.more, words=found.words)


def _results(
    ranking: Ranking, slots: list[QueryWord], among: Restriction | None, limit: int
) -> SearchResult:
    guessed = any(max(slot.levels()) >= Tier.LIKELY_TYPO for slot in slots)
    ids: list[int] = []
    best = ids
    if ranking.count and among is not None and among.order:
        if ranking.is_exact:
            ids = sort_ids(ranking.all_ids(), among, limit)
        else:
            ids = first_in_order(ranking.match, among, limit)
        best = ranking.best(1) if guessed else []
    elif ranking.count:
        ids = best = ranking.best(limit)
    return SearchResult(
        ids,
        count=ranking.count - (not ranking.is_exact),
        more=not ranking.is_exact,
        corrected=_corrected(slots, best[0]) if best and guessed else "",
        words=frozenset(term.removeprefix(TEXT) for slot in slots for term in slot.all_tiers()),
    )


def _corrected(slots: list[QueryWord], best: int) -> str:
    """Return the query as its best result spells it, so that only that product's words show."""
    asked = [term for slot in slots for term in slot.all_tiers()]
    terms = terms_of([best], asked).get(best, set())
    words = []
    for slot in slots:
        hits = [(tier, term) for term, tier in slot.all_tiers().items() if term in terms]
        tier, term = min(hits, default=(Tier.EXACT, slot.word))
        if tier < Tier.LIKELY_TYPO:
            words.append(slot.word)
            continue
        word, stem = term.removeprefix(TEXT), slot.meant[term]
        words.append(word[-len(stem) :] if fold(word[-len(stem) :]) == stem else word)
    return " ".join(dict.fromkeys(words)) if words != [slot.word for slot in slots] else ""
