"""How often does a search put the right products first, on each database?

python -m benchmarks.search_quality CATALOG QUERIES [--database sqlite] [--meilisearch] [--misses]

CATALOG is any file that `dallah import` reads. Each line of QUERIES is a JSON object:
{"q": "اباريق", "kind": "broken_plural", "relevant": ["SKU-1", "SKU-7"]}
With no relevant SKUs, the right answer is to find nothing.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import mean

from benchmarks.commits import Checkout, checkout_of
from dallah.cluster.local.services import Meilisearch
from dallah.cluster.local.supervisor import Supervisor
from dallah.shop.search.meilisearch.client import Client
from tests.support.live import LiveShop, wait_for
from tests.support.postgres import Postgres

DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
TOP = 5

Answers = list[list[dict]]  # the products found for each query


@contextmanager
def shop_with(catalog: Path, database: str, checkout: Checkout | None = None) -> Iterator[LiveShop]:
    """Create a shop that has imported `catalog`, without starting it."""
    with ExitStack() as stack:
        url = ""
        if database == "postgresql":
            postgres = Postgres()
            stack.callback(postgres.remove)
            postgres.start()
            url = postgres.new_database()
        shop = LiveShop(Path(stack.enter_context(tempfile.TemporaryDirectory())), url)
        stack.callback(shop.kill)
        shop.command = (checkout or checkout_of()).dallah
        command = [*shop.command, "import", str(catalog.resolve()), "--no-images"]
        subprocess.run(command, cwd=shop.folder, env=shop.env, check=True, stdout=sys.stderr)  # noqa: S603
        yield shop


def ask(shop: LiveShop, **parameters: object) -> dict:
    return shop.http.get("/api/v1/products", params=parameters).raise_for_status().json()


def answers(catalog: Path, queries: list[dict], database: str) -> Answers:
    with shop_with(catalog, database) as shop:
        shop.serve("--workers", 1, "--no-worker", DALLAH_RATE_LIMITS="off")
        return [ask(shop, q=query["q"], limit=TOP)["items"] for query in queries]


def meilisearch_answers(catalog: Path, queries: list[dict]) -> tuple[Answers, Answers]:
    """Return the answers of a shop that searches with Meilisearch, and of Meilisearch alone."""
    with Supervisor() as supervisor, shop_with(catalog, "sqlite") as shop:
        server = Meilisearch(supervisor).start()
        shop.serve("--workers", 1, DALLAH_RATE_LIMITS="off", **server.settings())
        fed = """SELECT 1 FROM search_mirror WHERE "index" != ''"""
        wait_for(lambda: shop.sql(fed), 600, "the copy in Meilisearch")
        ours = [ask(shop, q=query["q"], limit=TOP)["items"] for query in queries]
        if server.searches() < sum(map(bool, ours)) / 2:  # a SKU is looked up in the database
            raise RuntimeError("The shop fell back to its built-in search.")
        pages = [ask(shop, limit=100)]
        while cursor := pages[-1]["next"]:
            pages.append(ask(shop, limit=100, cursor=cursor))
        products = {each["id"]: each for page in pages for each in page["items"]}
        return ours, answers_at_defaults(server, products, queries)


def answers_at_defaults(
    server: Meilisearch, products: dict[int, dict], queries: list[dict]
) -> Answers:
    """Give Meilisearch the products' names and descriptions, and change none of its settings."""
    fields = ("id", "name", "name_en", "description", "description_en")
    documents = [{field: each[field] for field in fields} for each in products.values()]
    with closing(Client(server.settings()["DALLAH_SEARCH_URL"])) as client:
        task = client.call("POST", "/indexes/plain/documents", documents)["taskUid"]
        wait_for(lambda: client.call("GET", f"/tasks/{task}")["status"] == "succeeded", 600, "it")
        asked = ({"q": query["q"], "limit": TOP} for query in queries)
        replies = (client.call("POST", "/indexes/plain/search", each) for each in asked)
        return [[products[hit["id"]] for hit in reply["hits"]] for reply in replies]


def score(query: dict, products: list[dict]) -> tuple[float, float]:
    """Success, and precision over as many places as there are relevant products, up to five."""
    relevant = set(query["relevant"])
    hits = [any(each["sku"] in relevant for each in product["variants"]) for product in products]
    if not relevant:  # nonsense, or not sold
        return (0, 0) if hits else (100, 100)
    places = min(TOP, len(relevant))
    return 100 * any(hits), 100 * sum(hits[:places]) / places


def print_table(queries: list[dict], found: dict[str, Answers]) -> None:
    kinds = defaultdict(list)
    for at, query in enumerate(queries):
        kinds[query.get("kind", "any")].append(at)
    heads = [f"{name} {what}@5" for name in found for what in ("success", "precision")]
    print("| Kind | Queries |", " | ".join(heads), "|")
    print("|---" * (2 + len(heads)) + "|")
    for kind, places in [*kinds.items(), ("**All**", range(len(queries)))]:
        scores = ([score(queries[at], each[at]) for at in places] for each in found.values())
        cells = (f"{mean(column):.1f}" for rows in scores for column in zip(*rows, strict=True))
        print(f"| {kind} | {len(places)} |", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("catalog", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--database", choices=DATABASES, help="only this one")
    parser.add_argument("--meilisearch", action="store_true", help="also with it, and it alone")
    parser.add_argument("--misses", action="store_true", help="list each imperfect answer")
    options = parser.parse_args()
    lines = options.queries.read_text("utf-8-sig").splitlines()
    queries = [json.loads(line) for line in lines if line.strip()]
    databases = [options.database] if options.database else DATABASES
    found = {DATABASES[name]: answers(options.catalog, queries, name) for name in databases}
    peer = {}
    if options.meilisearch:
        ours, alone = meilisearch_answers(options.catalog, queries)
        found["With Meilisearch"], peer = ours, {"Meilisearch at its defaults": alone}
    print_table(queries, found | peer)
    if len(found) > 1:
        slugs = ([tuple(p["slug"] for p in items) for items in each] for each in found.values())
        same = sum(len(set(each)) == 1 for each in zip(*slugs, strict=True))
        print(f"\nThe shops gave the same answer to {same} of {len(queries)} queries.")
    if options.misses:
        for query, products in zip(queries, next(iter(found.values())), strict=True):
            if (precision := score(query, products)[1]) < 100:
                print(
                    f"\n{query['q']} ({precision:.0f})", *(p["name"] for p in products), sep="\n  "
                )


if __name__ == "__main__":
    main()
