"""Which routes, commands and jobs are slow, and which grow with the shop?

python -m benchmarks.everything [--postgres DIR] [--only TEXT]... [--limit SECONDS] [--json]

It finds them all, and times each through a real server, worker or command in two generated shops:
1,000 products with 10,000 orders, and 100,000 with 1,000,000, both from one year. A figure is the
CPU time of Dallah and its database. No page comes from the page cache, and every reply is checked.
"""

import argparse
import json
import signal
import subprocess
import sys
from pathlib import Path

from benchmarks.everything.ranking import failures_in, report
from benchmarks.everything.shops import IN_SHOP, Size, working_copy

SMALL, LARGE = Size(1000, 10_000), Size(100_000, 1_000_000)


def options_given() -> argparse.Namespace:
    kept = Path("/var/tmp/dallah-everything")  # noqa: S108 (PostgreSQL cannot read root's home)
    parser = argparse.ArgumentParser(
        "python -m benchmarks.everything", description=__doc__.split("\n")[0]
    )
    add = parser.add_argument
    add("--postgres", type=Path, metavar="DIR", help="use PostgreSQL, from this bin folder")
    add("--shops", type=Path, metavar="DIR", default=kept, help="keep them here")
    add("--only", action="append", default=[], metavar="TEXT", help="the names that hold this")
    add("--products", type=int, default=LARGE.products, help="in the large shop, at least 1,000")
    add("--limit", type=float, default=10, metavar="SECONDS", help="stop a case at this much CPU")
    add("--top", type=int, default=40, help="rows in each ranking")
    add("--json", action="store_true")
    options = parser.parse_args()
    if options.postgres and not (options.postgres / "initdb").exists():
        parser.error(f"There is no initdb in {options.postgres}.")
    if options.products < SMALL.products:
        parser.error(f"The large shop needs at least {SMALL.products:,} products.")
    return options


def measure(size: Size, options: argparse.Namespace) -> list[dict]:
    # The audit would rightly object to what earlier cases have left in a copy.
    fresh = size == SMALL or not options.only
    fresh |= any(text.lower() in "dallah check" for text in options.only)
    with working_copy(size, options.shops.resolve(), options.postgres, fresh=fresh) as shop:
        figures = shop.folder / "figures.jsonl"
        print(f"Measuring; the figures so far are in {figures}", file=sys.stderr, flush=True)
        asked = {"only": options.only, "limit": options.limit, "postgres_pid": shop.postgres_pid}
        command = [*IN_SHOP, "measure", json.dumps(asked)]
        with figures.open("w") as file:
            process = subprocess.Popen(command, cwd=shop.folder, env=shop.env, stdout=file)  # noqa: S603
        try:
            if process.wait():
                sys.exit("The measuring process failed.")
        finally:
            process.terminate()
            process.wait()
        return [json.loads(line) for line in figures.read_text().splitlines()]


def main() -> None:
    options = options_given()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are ended
    size = Size(options.products, options.products * LARGE.orders // LARGE.products)
    if not (small := measure(SMALL, options)):
        sys.exit("No case has that in its name. Names are like `GET /offers` and `job prune_log`.")
    large = small if size == SMALL else measure(size, options)
    if options.json:
        print(json.dumps({"small": small, "large": large}))
    else:
        print(*report(small, large, options.top), sep="\n\n")
    sys.exit(bool(failures_in(small, large)))


if __name__ == "__main__":
    main()
