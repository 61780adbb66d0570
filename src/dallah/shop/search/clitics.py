"""Strips clitics: the particles that Arabic writes as a prefix of the next word."""

from dallah.shop.search.lexicon import is_listed

_WITH_ARTICLE = ("وبال", "وال", "بال", "كال", "فال", "ولل", "ال", "لل")
# ف and ك are left out: in product names they are far more often a first letter than a clitic.
_ALONE = ("و", "ب", "ل", "وب", "ول")


def stems_of(folded: str) -> dict[str, int]:
    """Return each possible stem of a word, with its doubt.

    The doubt is 0 for the whole word, 1 without an article, and 2 without a one-letter clitic. A
    letter is stripped only if three remain, so لبن is never read as ل and بن.
    """
    stems = {folded: 0}
    if folded[0] not in "اوبلكف" or is_listed(folded):
        return stems
    for clitic in _WITH_ARTICLE if folded.startswith(_WITH_ARTICLE) else ():
        rest = folded.removeprefix(clitic)
        if rest != folded and len(rest) >= 2:
            stems[rest] = 1
            if clitic.endswith("لل"):  # ل and اللحم are written للحم
                stems["ل" + rest] = 1
            if is_listed(with_article := "ال" + rest) and with_article != folded:  # بألوان
                stems[with_article] = 1
            return stems
    for clitic in _ALONE:
        rest = folded.removeprefix(clitic)
        if rest != folded and (len(rest) >= 3 or (clitic == "و" and is_listed(rest))):
            stems[rest] = 2
            if is_listed(rest):
                break
    return stems


def without_article(folded: str) -> str:
    if not folded.startswith(_WITH_ARTICLE):
        return folded
    stems = [stem for stem, doubt in stems_of(folded).items() if doubt == 1]
    if len(stems) < 2:
        return stems[0] if stems else folded
    return max(stems, key=lambda stem: len(stem) if is_listed(stem) else 0)
