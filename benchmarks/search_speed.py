"""How long does a search take in a large catalog when the page cache cannot help?

python -m benchmarks.search_speed [--products 100000] [--each 60] [--database sqlite]
    [--against REVISION]

With --against, that revision of this repository serves the same catalog, and answers in turn.
"""

import argparse
import csv
import random
import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from importlib.resources import files
from itertools import accumulate
from pathlib import Path

from benchmarks.commits import Checkout, checkout_of
from benchmarks.search_quality import DATABASES, shop_with
from tests.support.live import LiveShop

LETTERS = "ابتجحخدرزسشصطعفقكلمنهوي"
SHAPES = ("123", "1ا23", "12ي3", "م123", "12ا3ة", "م12و3", "ت12ي3", "1و2ي3ا", "12ا3ي4", "1ي23و4")
ON_LATIN_KEYS = str.maketrans("ابتجحخدرزسشصطعفقكلمنهويةثضغظذىء", "hfj[po]v.saw'utr;glki,dmeqy/`nx")
CATEGORIES = 20
ALL, API = "**All**", "Those without filters, through the API"
API_PATH = "/api/v1/products"

Times = dict[str, list[float]]  # by kind of search


class Catalog:
    """Names of 3 to 9 words and descriptions of 25, from 40,000 words by Zipf's law.

    The commonest 2,000 are real. The first is in about a third of the names.
    """

    def __init__(self, size: int) -> None:
        self.random = random.Random(5)  # noqa: S311
        lexicon = files("dallah").joinpath("shop/search/lexicon/plurals.txt").read_text("utf-8")
        words = list(dict.fromkeys(re.findall("[ء-ي]{3,}", re.sub("#.*", "", lexicon))))[:2000]
        self.random.shuffle(words)
        self.words = words + [self._made_up() for _ in range(38_000)]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.names = [self._phrase(self.random.randint(3, 7)) for _ in range(size)]

    def _made_up(self) -> str:
        return re.sub(r"\d", lambda _: self.random.choice(LETTERS), self.random.choice(SHAPES))

    def _phrase(self, length: int) -> list[str]:
        words = self.random.choices(self.words, cum_weights=self._weights, k=length)
        clitics = self.random.choices(["", "ال", "بال", "لل", "و"], [70, 20, 4, 3, 3], k=length)
        return [clitic + word for clitic, word in zip(clitics, words, strict=True)]

    def write(self, path: Path) -> None:
        pick = self.random
        with path.open("w", newline="", encoding="utf-8") as file:
            rows = csv.writer(file)
            rows.writerow(["sku", "name", "price", "stock", "category", "description"])
            for number, name in enumerate(self.names):
                size = pick.choice(["", f" {pick.randrange(50, 1000, 50)} جرام"])
                price, stock = pick.randint(5, 1000), pick.choice([0, 5, 20, 50, 100])
                shelf, text = f"c{number % CATEGORIES}", " ".join(self._phrase(25))
                rows.writerow([f"S{number}", " ".join(name) + size, price, stock, shelf, text])

    def some_words(self, count: int) -> str:
        """Pick words from one product's name, so that a word is searched as often as it is used."""
        return " ".join(self.random.choice(self.names)[:count])

    def long_word(self) -> str:
        while len(word := self.random.choice(self.random.choice(self.names))) < 5:
            pass
        return word

    def mistyped(self) -> str:
        word = self.long_word()
        at = self.random.randrange(2, len(word))
        return word[:at] + self.random.choice(LETTERS) + word[at + 1 :]

    def kinds(self) -> dict[str, Callable[[], dict[str, object]]]:
        pick, words = self.random, self.some_words
        return {
            "One word": lambda: {"q": words(1)},
            "One of the 10 commonest words": lambda: {"q": pick.choice(self.words[:10])},
            "Two words": lambda: {"q": words(2)},
            "Three words": lambda: {"q": words(3)},
            "Prefix": lambda: {"q": self.long_word()[:4]},
            "Typo": lambda: {"q": self.mistyped()},
            "Wrong keyboard": lambda: {"q": self.long_word().translate(ON_LATIN_KEYS)},
            "SKU": lambda: {"q": f"S{pick.randrange(len(self.names))}"},
            "Nonsense": lambda: {"q": "".join(pick.choices(LETTERS, k=8))},
            "Price and stock filters": lambda: {"q": words(1), "max": 400, "stock": 1},
            "Category filter": lambda: {
                "q": words(1),
                "category": f"c{pick.randrange(CATEGORIES)}",
            },
            "Sorted by price": lambda: {"q": words(1), "sort": "price-asc"},
        }


def milliseconds(
    shop: LiveShop, parameters: dict[str, object], number: int, path: str = "/search"
) -> float:
    # Pages are cached by host, so a new one makes even a repeated query miss.
    headers = {"Host": f"shop{number}.test"}
    started = time.perf_counter()
    reply = shop.http.get(path, params=parameters, headers=headers).raise_for_status()
    taken = time.perf_counter() - started
    if reply.headers["X-Cache"] != "MISS":
        raise RuntimeError("The page came from the cache.")
    return taken * 1000


def measure(
    file: Path, asked: list[tuple[str, dict]], database: str, checkouts: dict[str, Checkout]
) -> dict[str, Times]:
    """Time each search in a shop of each checkout. They take turns, so noise meets them alike."""
    with ExitStack() as stack:
        shops = {}
        for name, checkout in checkouts.items():
            shop = stack.enter_context(shop_with(file, database, checkout))
            if database == "postgresql":
                shop.sql("VACUUM ANALYZE")  # as autovacuum does within a minute of an import
            shop.serve("--workers", 1, "--no-worker", DALLAH_RATE_LIMITS="off")
            for path in ("/search", API_PATH):  # templates are compiled on first use
                milliseconds(shop, asked[0][1], -1, path)
            shops[f"{DATABASES[database]}{name}"] = shop
        times: dict[str, Times] = {name: defaultdict(list) for name in shops}
        for number, (kind, parameters) in enumerate(asked):
            for name, shop in shops.items():
                times[name][kind].append(taken := milliseconds(shop, parameters, number))
                times[name][ALL].append(taken)
        for number, (_, parameters) in enumerate(asked):
            for name, shop in shops.items() if len(parameters) == 1 else ():
                times[name][API].append(milliseconds(shop, parameters, number, API_PATH))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--products", type=int, default=100_000)
    parser.add_argument("--each", type=int, default=60, help="searches of each kind")
    parser.add_argument("--database", choices=DATABASES, help="only this one")
    parser.add_argument("--against", metavar="REVISION", help="also time this revision")
    options = parser.parse_args()
    catalog = Catalog(options.products)
    kinds = catalog.kinds()
    asked = [(kind, make()) for _ in range(options.each) for kind, make in kinds.items()]
    times: dict[str, Times] = {}
    with tempfile.TemporaryDirectory() as folder:
        catalog.write(file := Path(folder) / "catalog.csv")
        checkouts = {"": checkout_of()}
        if options.against:
            checkouts[f" at {options.against}"] = checkout_of(options.against)
        for database in [options.database] if options.database else DATABASES:
            times |= measure(file, asked, database, checkouts)
    heads = [f"{name} {what}" for name in times for what in ("median", "p95")]
    print("| Search page, ms |", " | ".join(heads), "|")
    print("|---" * (1 + len(heads)) + "|")
    for kind in [*kinds, ALL, API]:
        cuts = (
            statistics.quantiles(each[kind], n=20, method="inclusive") for each in times.values()
        )
        print(f"| {kind} |", " | ".join(f"{cut[9]:.1f} | {cut[18]:.1f}" for cut in cuts), "|")


if __name__ == "__main__":
    main()
