"""The particles that Arabic writes as part of the next word."""

from dallah.shop.search.lexicon import is_listed

_WITH_ARTICLE = ("وبال", "وال", "بال", "كال", "فال", "ولل", "ال", "لل")
# ف and ك alone begin far more names of goods than they join.
_ALONE = ("و", "ب", "ل", "وب", "ول")


def stems_of(folded: str) -> dict[str, int]:
    """Each way to read a word, with its doubt: 0 whole, 1 less an article, 2 less one letter.

    A letter comes off only if three remain, so لبن is never ل and بن.
    """
    stems = {folded: 0}
    if folded[0] not in "اوبلكف" or is_listed(folded):
        return stems
    for clitic in _WITH_ARTICLE:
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
    stems = [stem for stem, doubt in stems_of(folded).items() if doubt == 1]
    return max(
        stems, key=lambda stem: (is_listed(stem), len(stem) * is_listed(stem)), default=folded
    )
