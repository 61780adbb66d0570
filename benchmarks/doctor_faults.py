"""Does the doctor name each real fault, and leave its healthy twin alone?

python -m benchmarks.doctor_faults [--repeats 10]

Takes root, for the cgroups, and an idle machine. Each fault and twin is started afresh for every
repeat, and examined at the same moment by root and by `nobody`, who does not own it.
"""

import argparse
from collections import Counter

from tests.support.doctor import codes
from tests.support.fault_table import ASYNCIO, HEADLINE, database_cases, reports_on

USERS = ("root", "unprivileged")


def measure(case, repeats: int) -> Counter:
    counts: Counter = Counter()
    for _ in range(repeats):
        for user, report in zip(USERS, reports_on(case, healthy=False), strict=True):
            counts[user, "named"] += case.code in codes(report)
            counts[user, "unknown"] += any(u["what"] == "thread_waits" for u in report["unknown"])
        for user, report in zip(USERS, reports_on(case, healthy=True), strict=True):
            counts[user, "false"] += case.code in codes(report)
    return counts


def row(name: str, counts: Counter, runs: int) -> str:
    cells = (f"{counts[user, kind]}/{runs}" for user in USERS for kind in ("named", "false"))
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=10)
    repeats = parser.parse_args().repeats
    print("| Fault | Named | False alarms | Named, unprivileged | False alarms, unprivileged |")
    print("|---|---|---|---|---|")
    total: Counter = Counter()
    with database_cases() as more:
        cases = [*HEADLINE, *more]
        for case in cases:
            counts = measure(case, repeats)
            total += counts
            print(row(f"{case.name}: `{case.code}`", counts, repeats), flush=True)
    print(row("**All seven**", total, repeats * len(cases)), flush=True)
    counts = measure(ASYNCIO, repeats)
    print(row(f"{ASYNCIO.name}: `{ASYNCIO.code}`", counts, repeats))
    said = counts["unprivileged", "unknown"]
    print(f"\nUnprivileged, the asyncio loop was listed as unseen in {said} of {repeats} runs.")


if __name__ == "__main__":
    main()
