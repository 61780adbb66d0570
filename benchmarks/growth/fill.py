"""Fills the empty shop that the environment names.

python -m benchmarks.growth.fill PRODUCTS ORDERS DAYS
"""

import sys

from benchmarks.peers import catalog
from benchmarks.peers.dallah_fill import fill, set_up
from dallah.cli.bootstrap import open_shop


def vary(number: int, edit) -> None:
    """In every hundred, make three drafts, one featured, one sold out and two low in stock.

    Each product also gets its brand and an origin, and one in ten a tag.
    """
    from dallah.shop.catalog.edits import Count
    from tests.support.build import attribute, named

    place = number * 37 % 101
    edit.brand = named(edit.product.name.split()[1])
    origin = catalog.ORIGINS[number % len(catalog.ORIGINS)]
    edit.product.attributes = [attribute(catalog.ATTRIBUTE, origin)]
    edit.product.tags = [named(catalog.TAG)] if place > 90 else []
    edit.product.status = "draft" if place in (1, 2, 3) else "published"
    edit.product.featured = place == 4
    if place in (5, 6, 7):
        for each in edit.variants:
            each.count = Count(place - 5)


def main(products: int, orders: int, days: int) -> None:
    open_shop()
    from django.db import connection

    from benchmarks.growth.history import write_history
    from dallah.shop.reports.summing import build_sums
    from tests.support import build

    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA cache_size = -1000000")
    build.staff()
    set_up()
    fill(catalog.generate(products), vary)
    build.sale(1000)
    write_history(orders, days)
    build_sums()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # as autovacuum would have


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
