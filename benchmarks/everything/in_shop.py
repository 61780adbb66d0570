"""What runs with a shop's database open. Django opens only one, so each shop has a process.

python -m benchmarks.everything.in_shop generate PRODUCTS ORDERS
python -m benchmarks.everything.in_shop migrate
python -m benchmarks.everything.in_shop measure JSON
"""

import json
import signal
import sys
from pathlib import Path

from dallah.cli.bootstrap import open_shop


def main(action: str, *arguments: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are ended
    open_shop()
    if action == "generate":
        from benchmarks.everything.generate.shop import generate

        generate(*map(int, arguments))
    elif action == "migrate":  # `open_shop` has, but an upgrade leaves this to the worker
        from benchmarks.everything.generate.sums import build_sums

        build_sums()
    elif action == "measure":
        from benchmarks.everything.cases.registry import not_measured
        from benchmarks.everything.measure import measure

        options = json.loads(arguments[0])
        measure(Path.cwd(), **options)
        for name, reason in ({} if options["only"] else not_measured()).items():
            outcome = {"reason": reason} if reason else {"error": "It has no case."}
            print(json.dumps({"name": name} | outcome))


if __name__ == "__main__":
    main(*sys.argv[1:])
