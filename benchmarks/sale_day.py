"""Does half a CPU carry a sale day, how much does one core hold, and what happens past that?

python -m benchmarks.sale_day [--against COMMIT] [--small] [--rate N] [day] [core] [overload]

It needs root, for a cgroup, and two CPUs. On cgroup v1 the group is made inside the caller's.
"""

import argparse
import time
from collections.abc import Collection
from pathlib import Path

from benchmarks.traffic.figures import P99_LIMIT_MS, Figures, heading, row
from benchmarks.traffic.memory import sampling
from benchmarks.traffic.merchant import LOOKING, Merchant
from benchmarks.traffic.shop import Shop, stocked_shop
from benchmarks.traffic.shoppers import PLACING
from dallah.loadtest.mix import Visit
from tests.support.cgroups import cgroup

RATE = 350
PAGES = (Visit.PRODUCT, Visit.CATEGORY)
GOOD = ("hit", "served")
PARTS = ("day", "core", "overload")


def periods(cpu_group: Path) -> tuple[int, int]:
    stat = dict(map(str.split, (cpu_group / "cpu.stat").read_text().splitlines()))
    return int(stat["nr_throttled"]), int(stat["nr_periods"])


def sale_day(shop: Shop, merchant: Merchant, cpu_group: Path, scale: float) -> None:
    seconds = round(30 * scale)
    print(f"\n{RATE} requests/s and an order a second, on half a CPU, for {seconds} s each.")
    print("The server has just started, and no request has reached it.")
    heading(
        *("", "p50 ms", "p99 ms", "In the first second", "In the worst second", "Errors"),
        *("Hits, pages", "Hits, search", "Changes seen", "CPUs used", "Throttled periods"),
    )
    for name, changes in {
        "After a start": (),
        "Steady": (),
        "After a change of settings": merchant.change_a_setting(),
        "A product edited every second": merchant.edit_products(seconds),
    }.items():
        before, cpu_before = periods(cpu_group), shop.cpu_seconds()
        day = Figures(shop.offer((RATE, seconds), beside=changes))
        throttled, of = (now - then for now, then in zip(periods(cpu_group), before, strict=True))
        by_second = [day.between(second, second + 1).ms(99) for second in range(seconds)]
        looks = day.of(LOOKING)
        row(
            *(name, f"{day.ms(50):.1f}", f"{day.ms(99):.1f}"),
            *(f"{by_second[0]:.0f}", f"{max(by_second):.0f}", day.errors),
            *(f"{each.share(['hit']):.1%}" for each in (day.of(*PAGES), day.of(Visit.SEARCH))),
            f"{len(looks.ending(*GOOD).replies)} of {len(looks.replies)}" if looks.replies else "",
            *(f"{(shop.cpu_seconds() - cpu_before) / seconds:.2f}", f"{throttled} of {of}"),
        )
    print(f"\nJobs still waiting at the end: {shop.jobs_waiting()}.")


def highest_rate(shop: Shop, scale: float) -> int:
    print(f"\nThe same mix, orders too, on one core. Held: p99 under {P99_LIMIT_MS} ms, no errors.")
    heading(
        "Requests/s", "Seconds", "p50 ms", "p99 ms", "Errors", "Hits", "CPU", "Jobs waiting", "Held"
    )

    def holds(rate: int, seconds: float) -> bool:
        shop.finish_jobs()
        cpu_before = shop.cpu_seconds()
        step, waiting = Figures(shop.offer((rate, seconds))), shop.jobs_waiting()
        # A rate that the jobs cannot follow is borrowed from later. An order makes a few.
        held = step.holds and waiting <= 10 * rate / RATE
        row(
            *(f"{rate:,}", f"{seconds:.0f}", f"{step.ms(50):.1f}", f"{step.ms(99):.1f}"),
            *(step.errors, f"{step.share(['hit']):.1%}"),
            *(
                f"{(shop.cpu_seconds() - cpu_before) / seconds:.0%}",
                waiting,
                "yes" if held else "no",
            ),
        )
        time.sleep(0 if held else 2)  # until it has stopped shedding
        return held

    low, high = RATE, 2 * RATE
    while holds(high, 6 * scale):
        low, high = high, 2 * high
    for _ in range(4):
        middle = round((low + high) / 2, -1)
        low, high = (middle, high) if holds(int(middle), 6 * scale) else (low, middle)
    for _ in range(5):
        if holds(int(low), 15 * scale):
            print(f"\nThe highest rate held on one core: {low:,.0f} requests/s.")
            return int(low)
        low = round(low * 0.92, -1)
    raise SystemExit("No rate held for the longer run. Is the machine idle?")


def overload(shop: Shop, held: int, scale: float) -> None:
    seconds, after = round(20 * scale), 10
    shop.finish_jobs()
    orders_before, cpu_before = shop.count("orders_order"), time.process_time()
    with sampling(shop.process.pid, 2) as memory:
        run = Figures(shop.offer((3 * held, seconds), (held / 2, after)))
    generator = (time.process_time() - cpu_before) / seconds
    print(f"\n{3 * held:,} requests/s for {seconds} s, then {held // 2:,} for {after} s.")
    heading("In the overload", "Requests", "Served", "503", "Other errors", "p50 ms", "p99 ms")
    flood = run.between(0, seconds)
    for name, part in {
        "Cached pages": flood.ending("hit"),
        "Other pages": Figures(r for r in flood.of(*PAGES).replies if r.outcome != "hit"),
        "Other searches": Figures(r for r in flood.of(Visit.SEARCH).replies if r.outcome != "hit"),
        "Carts": flood.of(Visit.CART),
        "Checkouts": flood.of(Visit.ORDER, PLACING),
        "The 503s": flood.ending("shed"),
        "All, in the first 3 s": flood.between(0, 3),
        "All, after that": flood.between(3, seconds),
    }.items():
        row(
            *(name, f"{len(part.replies):,}", f"{part.share(GOOD):.1%}"),
            *(f"{part.share(['shed']):.1%}", part.failures.total() - part.failures["shed"]),
            *(f"{part.ms(50):.0f}", f"{part.ms(99):.0f}"),
        )
    bad = [n + 1 for n in range(after) if not run.between(seconds + n, seconds + n + 1).holds]
    recovery = f"within {max(bad, default=1)} s" if after not in bad else f"NOT in {after} s"
    acknowledged = len(run.of(PLACING).ending(*GOOD).replies)
    stored = shop.count("orders_order") - orders_before
    print(f"\nRecovered {recovery}: every later second had no error, and p99 under the limit.")
    print(f"Memory: {memory[0]:.0f} MB before, {max(memory):.0f} at most, {memory[-1]:.0f} after.")
    print(f"Orders: {acknowledged} acknowledged, {stored} stored.")
    print(f"The generator used at most {generator:.0%} of its core.")


def measure(commit: str, parts: Collection[str], scale: float, rate: int) -> int:
    """Return the rate that one core holds."""
    with stocked_shop(1000, commit) as shop, cgroup(cpus=0.5) as group:
        print(f"\n## {shop.checkout.name}")
        merchant = Merchant(shop.shoppers, shop.staff_headers())
        shop.serve(command=group.command(shop.command))
        cpu_group = group.folders["cpu"]
        if "day" in parts:
            sale_day(shop, merchant, cpu_group, scale)
        if (cpu_group / "cpu.max").exists():
            (cpu_group / "cpu.max").write_text("max")
        else:
            (cpu_group / "cpu.cfs_quota_us").write_text("-1")
        if {"core", "overload"} & set(parts):
            shop.offer((2 * RATE, 15))  # to fill the page cache
        held = highest_rate(shop, scale) if "core" in parts else rate
        if "overload" in parts:
            overload(shop, held, scale)
        shop.stop()
    return held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS), help="all, if none is given")
    parser.add_argument("--against", metavar="COMMIT", help="first measure this commit too")
    parser.add_argument("--small", action="store_true", help="a third of each time")
    parser.add_argument("--rate", type=int, help="the rate held, for `overload` without `core`")
    options = parser.parse_args()
    parts, scale = options.parts or PARTS, 1 / 3 if options.small else 1
    if set(parts) - set(PARTS) or ("overload" in parts and not ("core" in parts or options.rate)):
        parser.error(f"the parts are {', '.join(PARTS)}; overload needs core or --rate")
    commits = [options.against, ""] if options.against else [""]
    held = [measure(commit, parts, scale, options.rate) for commit in commits]
    if options.against and "core" in parts:
        print(f"\nOne core holds {held[1] / held[0]:.2f} times what it holds at {options.against}.")


if __name__ == "__main__":
    main()
