"""Loads, before the server listens, what its first searches would otherwise wait for."""

from dallah.shop.search.find import search
from dallah.shop.search.loanwords import english_for
from dallah.shop.search.memory_index import index_cache
from dallah.shop.search.thesaurus import is_accessory


def warm_search() -> None:
    """Parse the word lists, and load the index if it is small. It reads the database."""
    index_cache.load()
    # Between them, these reach every table that is built on first use.
    search("ابغى غسالات توشيبا 7 كيلو للسفر")
    search("مفارغ")
    english_for("ماركتنج")
    is_accessory("جراب")
