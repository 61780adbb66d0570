"""What does each step of shopping cost Dallah, django-oscar and Vendure, and a page nginx?

python -m benchmarks.peers [--only dallah] [--operations product cart] [--against COMMIT]

All have the same catalog, the same PostgreSQL and one worker, and share one core with the database.
They take turns, and each is stopped while it waits. No reply is compressed.

A whole checkout is a new guest's: add to the cart, open the form, give the details, place the
order, see the confirmation. That is 4 requests to Dallah, 11 to Oscar with its redirects, and 8 to
Vendure. None opens the cart's page.
"""

import argparse
import json
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.commits import CACHE
from benchmarks.peers import catalog, report
from benchmarks.peers.chart import chart
from benchmarks.peers.dallah_shop import Dallah, DallahOnSqlite, DallahWithValkey, EarlierDallah
from benchmarks.peers.database import Database
from benchmarks.peers.nginx import Nginx, TunedNginx
from benchmarks.peers.oscar import Oscar
from benchmarks.peers.ratios import ratios
from benchmarks.peers.rounds import measure
from benchmarks.peers.system import OPERATIONS, Bench, WrongReply
from benchmarks.peers.vendure import Vendure

SYSTEMS = (Dallah, DallahOnSqlite, DallahWithValkey, Oscar, Vendure, Nginx, TunedNginx)
MEASURES = [*OPERATIONS, "memory"]


def options_given() -> argparse.Namespace:
    names = ["dallah", *(each.key for each in SYSTEMS)]
    parser = argparse.ArgumentParser(
        "python -m benchmarks.peers", description=__doc__.split("\n")[0]
    )
    add = parser.add_argument
    add("--only", nargs="+", choices=names, default=names, help="dallah is its three and nginx")
    add("--operations", nargs="+", choices=MEASURES, default=MEASURES)
    add("--rounds", type=int, help="5, or 2 without the peers")
    add("--seconds", type=float, help="of each turn: 1.5, or 0.7 without the peers")
    add("--against", metavar="COMMIT", help="also measure this commit, on PostgreSQL")
    add("--products", type=int, default=1000)
    add("--postgres", type=Path, metavar="DIR", help="where initdb is, if it is not on PATH")
    add(
        "--cache",
        type=Path,
        metavar="DIR",
        default=CACHE.with_name("dallah-peers"),
        help="for the peers",
    )
    add("--statements", action="store_true", help="also list each operation's SQL")
    add("--chart", type=Path, metavar="FILE", help="write the chart there, as SVG")
    add("--json", action="store_true")
    options = parser.parse_args()
    with_peers = {"oscar", "vendure"} & set(options.only)
    options.rounds = options.rounds or (5 if with_peers else 2)
    options.seconds = options.seconds or (1.5 if with_peers else 0.7)
    if "dallah" in options.only:
        options.only = [*options.only, *(set(names) - {"oscar", "vendure"})]
    if {"nginx"} == {name.split("-")[0] for name in options.only} - {"oscar", "vendure"}:
        parser.error("nginx serves Dallah's pages, so name a Dallah too.")
    if not (initdb := shutil.which("initdb", path=options.postgres)):
        parser.error("initdb was not found. Give PostgreSQL's bin folder with --postgres.")
    if not shutil.which("wrk"):
        parser.error("wrk was not found. Install Debian's wrk.")
    if options.products < len(catalog.SHELVES):
        parser.error(f"--products must be at least {len(catalog.SHELVES)}, one for each category.")
    options.postgres = Path(initdb).resolve().parent
    return options


def run(options: argparse.Namespace) -> dict:
    options.cache.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dallah-peers-")))
        scratch.chmod(0o755)  # nginx's worker drops root
        database = Database(options.postgres)
        stack.callback(database.remove)
        database.start()
        bench = Bench(
            catalog.generate(options.products), database, scratch, options.cache.resolve()
        )
        systems = [
            kind(bench)
            for kind in SYSTEMS
            if kind.key in options.only and set(kind.measures()) & set(options.operations)
        ]
        if options.against:
            systems.append(EarlierDallah(bench, options.against))
        for system in systems:
            stack.callback(system.stop)
        measured = measure(systems, options.operations, options.rounds, options.seconds)
    method = {name: getattr(options, name) for name in ("products", "rounds", "seconds")}
    return method | {
        "postgresql": database.version,
        "systems": measured,
        "ratios": ratios(measured),
    }


def main() -> None:
    options = options_given()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are ended
    try:
        result = run(options)
    except WrongReply as wrong:
        sys.exit(f"A reply was wrong, so nothing is reported. {wrong}")
    if options.chart:
        options.chart.write_text(chart(result))
    print(json.dumps(result) if options.json else report.tables(result, options.statements))


if __name__ == "__main__":
    main()
