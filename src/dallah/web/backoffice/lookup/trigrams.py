"""What is indexed: every three letters in a row of some columns, in one spelling.

Released migrations build their indexes from this module. To change it, add a new index.
"""

from typing import NamedTuple

EDGE = "|"  # stands before, between and after the columns, so that a search can name an end
SPELLINGS = {"أ": "ا", "إ": "ا", "آ": "ا", "ة": "ه", "ى": "ي"} | {
    chr(0x660 + digit): str(digit) for digit in range(10)
}
MARKS = "\u0640" + "".join(map(chr, range(0x64B, 0x653)))

_ONE_SPELLING = str.maketrans("".join(SPELLINGS), "".join(SPELLINGS.values()), MARKS)


class Index(NamedTuple):
    name: str
    table: str
    key: str  # a whole number that is higher in newer rows
    columns: tuple[str, ...]

    def text(self, row: str = "") -> str:
        """In SQL. `row` is a prefix for the columns, like `old.`."""
        columns = (f"{row}{column} || '{EDGE}'" for column in self.columns)
        return " || ".join([f"'{EDGE}'", *columns])


ORDERS = Index(
    "lookup_order", "orders_order", "number", ("name", "phone", "email", "tracking_number")
)
INVOICES = Index("lookup_invoice", "invoices_invoice", "number", ("buyer_name",))
CUSTOMERS = Index("lookup_customer", "customers_customer", "id", ("name", "email"))
ADDRESSES = Index("lookup_address", "customers_address", "id", ("phone",))
PRODUCTS = Index("lookup_product", "catalog_product", "id", ("name", "name_en"))
VARIANTS = Index("lookup_variant", "catalog_variant", "id", ("sku", "barcode"))


def trigrams_of(parts: tuple[str, ...]) -> list[str]:
    """Those to ask for. Their case is left to the database, which folds it as in the index."""
    found = set()
    for part in parts:
        text = part.translate(_ONE_SPELLING)
        last = len(text) - 3
        # A word's trigrams come together, so more of them would only be more lists to read.
        step = 2 if text.isalpha() else 1
        found |= {text[at : at + 3] for at in (*range(0, last, step), last) if at >= 0}
    return sorted(found)
