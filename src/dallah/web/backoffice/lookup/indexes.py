"""Defines the back office's trigram indexes, and how their text is normalised.

A migration describes the indexes that it builds with values of its own. So changing an index or
the spelling here needs a new migration that builds it again.
"""

import string
from collections.abc import Mapping
from typing import NamedTuple

EDGE = "|"  # stands before, between and after the columns, so that a search can name an end


class Spelling(NamedTuple):
    """How text is rewritten before it is indexed or looked up."""

    dropped: str
    replaced: Mapping[str, str]

    def apply(self, text: str) -> str:
        return text.translate(str.maketrans({**self.replaced, **dict.fromkeys(self.dropped, "")}))


# Tatweel, vowel marks, a hamza written as a mark, the small alef, and the Persian half space.
MARKS = "\u0640" + "".join(map(chr, range(0x64B, 0x656))) + "\u0670\u200c"
GAPS = " -"  # which one person writes within a name, and another leaves out
# The first letter of each group stands for the others. Some come from Persian and Urdu keyboards.
ALIKE = ("اأإآٱ", "هةھہ", "يىئی", "وؤ", "كک", *(f"{n}{chr(0x660 + n)}" for n in range(10)))
SPELLING = Spelling(
    dropped=MARKS + GAPS,
    replaced={letter: group[0] for group in ALIKE for letter in group[1:]},
)
# What stands next to a letter in an indexed text, in all but rare names.
_NEIGHBOURS = frozenset(
    SPELLING.apply(
        "ءابتثجحخدذرزسشصضطظعغفقكلمنهويپچڤگ،"
        + (string.ascii_lowercase + string.digits + string.punctuation)
    )
)


class Index(NamedTuple):
    name: str
    table: str
    key: str  # a whole number that is higher in newer rows
    columns: tuple[str, ...]
    spelling: Spelling = SPELLING
    document: str = ""  # a JSON column: `columns` are then its keys, and null rows are left out

    def text(self, row: str = "", member: str = "json_extract({}, '$.{}')") -> str:
        """Return the SQL expression for the indexed text. `row` is a prefix such as `old.`.

        `member` is the database's way to read a key of `document`.
        """
        values = (
            f"coalesce({member.format(row + self.document, name)}, '')"
            if self.document
            else row + name
            for name in self.columns
        )
        return " || ".join([f"'{EDGE}'", *(f"{value} || '{EDGE}'" for value in values)])

    def covers(self, word: str, row: str = "") -> str:
        """Return the condition on the rows that are indexed, after `word`, if there is one."""
        return f" {word} {row}{self.document} IS NOT NULL" if self.document else ""


ORDERS = Index(
    "lookup_order", "orders_order", "number", ("name", "phone", "email", "tracking_number")
)
COMPANIES = Index(
    "lookup_company", "orders_order", "number", ("name", "vat_number"), document="business"
)
INVOICES = Index("lookup_invoice", "invoices_invoice", "number", ("buyer_name",))
CUSTOMERS = Index("lookup_customer", "customers_customer", "id", ("name", "email"))
ADDRESSES = Index("lookup_address", "customers_address", "id", ("phone",))
CONTACTS = Index("lookup_contact", "customers_contact", "id", ("name", "email", "phone"))
PAST_ORDERS = Index(
    "lookup_past_order", "customers_pastorder", "id", ("number", "name", "email", "phone")
)
PRODUCTS = Index("lookup_product", "catalog_product", "id", ("name", "name_en"))
VARIANTS = Index("lookup_variant", "catalog_variant", "id", ("sku", "barcode"))
INDEXES = (
    *(ORDERS, COMPANIES, INVOICES, CUSTOMERS, ADDRESSES, CONTACTS, PAST_ORDERS),
    *(PRODUCTS, VARIANTS),
)
IMPORTED = (PRODUCTS, VARIANTS, CONTACTS, PAST_ORDERS)  # whose rows come many at a time

# Ordinary indexes that the back office's migrations put on other apps' tables, by name.
PLAIN_INDEXES = {
    "stock_low": "catalog_stockitem (quantity, product_id) WHERE quantity <= 5",
}


def trigrams_of(parts: tuple[str, ...]) -> list[str]:
    """Return the trigrams to look up. The database folds their case, as it does in the index."""
    found = set()
    for part in parts:
        text = SPELLING.apply(part)
        last = len(text) - 3
        # A word's trigrams come together, so more of them would only be more lists to read.
        step = 2 if text.isalpha() else 1
        found |= {text[at : at + 3] for at in (*range(0, last, step), last) if at >= 0}
    return sorted(found)


def alternatives_of(parts: tuple[str, ...]) -> list[list[str]]:
    """Return sets of trigrams, one of which a row with all the parts has. None may be known.

    Two letters are in no index, but the three that they make with either neighbour are.
    """
    if trigrams := trigrams_of(parts):
        return [trigrams]
    for pair in map(SPELLING.apply, parts):
        if len(pair) == 2 and _NEIGHBOURS.issuperset(pair.lower()):
            around = {trigram for each in _NEIGHBOURS for trigram in (each + pair, pair + each)}
            return [[trigram] for trigram in sorted(around)]
    return []


def single_letters(parts: tuple[str, ...]) -> list[str]:
    """Return the parts that are one Arabic or ASCII character, as the index spells them."""
    return [letter for part in parts if (letter := SPELLING.apply(part).lower()) in _NEIGHBOURS]


def trigrams_ending(letter: str) -> list[str]:
    """Return those that end a text with `letter`. Anywhere else, it begins a trigram."""
    return [each + letter + EDGE for each in _NEIGHBOURS]
