"""Does half a CPU carry a sale day, how much does one core hold, and what happens past that?

python -m benchmarks.sale_day [--against COMMIT] [--small] [--rate N] [day] [core] [overload]

It needs root, for a cgroup, and two CPUs. On cgroup v1 the group is made inside the caller's.
"""

import argparse
import time
from collections.abc import Collection, Sequence
from contextlib import ExitStack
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
LONG_TRIAL = 15  # seconds; only a trial this long counts
# By what factor the rate moves after each trial, and the trial's seconds.
TRIALS = [(1.6, 5)] * 3 + [(1.25, 5), (1.12, 5)] + [(1.06, LONG_TRIAL)] * 7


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


def try_rate(shop: Shop, rate: int, seconds: float) -> bool:
    shop.finish_jobs()
    cpu_before = shop.cpu_seconds()
    step, waiting = Figures(shop.offer((rate, seconds))), shop.jobs_waiting()
    # A rate that the jobs cannot follow is borrowed from later. An order makes a few.
    held = step.holds and waiting <= 10 * rate / RATE
    row(
        *(shop.checkout.name, f"{rate:,}", f"{seconds:.0f}"),
        *(f"{step.ms(50):.1f}", f"{step.ms(99):.1f}", step.errors, f"{step.share(['hit']):.1%}"),
        *(f"{(shop.cpu_seconds() - cpu_before) / seconds:.0%}", waiting, "yes" if held else "no"),
    )
    shop.finish_jobs()  # or they would take the core from the next trial
    time.sleep(0 if held else 2)  # until it has stopped shedding
    return held


def highest_rates(shops: Sequence[Shop], scale: float) -> list[int]:
    """Find each shop's limit. They take turns, since the machine's speed drifts within minutes."""
    print(f"\nThe same mix, orders too, on one core. Held: p99 under {P99_LIMIT_MS} ms, no errors.")
    heading(
        *("Commit", "Requests/s", "Seconds", "p50 ms", "p99 ms", "Errors", "Hits", "CPU"),
        *("Jobs waiting", "Held"),
    )
    rates, best = [4 * RATE] * len(shops), [0] * len(shops)
    # Each trial moves the rate up or down, so that one unlucky trial does not cap the result.
    for factor, seconds in TRIALS:
        for at, shop in enumerate(shops):
            held = try_rate(shop, rates[at], seconds * scale)
            if held and seconds == LONG_TRIAL:
                best[at] = max(best[at], rates[at])
            rates[at] = int(round(rates[at] * factor if held else rates[at] / factor, -1))
    for shop, rate in zip(shops, best, strict=True):
        if not rate:
            raise SystemExit("No rate held for a long trial. Is the machine idle?")
        print(f"\nThe highest rate held on one core, {shop.checkout.name}: {rate:,} requests/s.")
    return best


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


def start_shop(stack: ExitStack, commit: str, parts: Collection[str], scale: float) -> Shop:
    """Start a shop, and run its sale day. It is then left with a whole core."""
    shop, group = (
        stack.enter_context(stocked_shop(1000, commit)),
        stack.enter_context(cgroup(cpus=0.5)),
    )
    merchant = Merchant(shop.shoppers, shop.staff_headers())
    shop.serve(command=group.command(shop.command))
    stack.callback(shop.stop)
    cpu_group = group.folders["cpu"]
    if "day" in parts:
        print(f"\n## {shop.checkout.name}")
        sale_day(shop, merchant, cpu_group, scale)
    if (cpu_group / "cpu.max").exists():
        (cpu_group / "cpu.max").write_text("max")
    else:
        (cpu_group / "cpu.cfs_quota_us").write_text("-1")
    if {"core", "overload"} & set(parts):
        shop.offer((2 * RATE, 15))  # to fill the page cache
    return shop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="|".join(PARTS), help="all, if none is given")
    parser.add_argument("--against", metavar="COMMIT", help="measure this commit too")
    parser.add_argument("--small", action="store_true", help="a third of each time")
    parser.add_argument("--rate", type=int, help="the rate held, for `overload` without `core`")
    options = parser.parse_args()
    parts, scale = options.parts or PARTS, 1 / 3 if options.small else 1
    if set(parts) - set(PARTS) or ("overload" in parts and not ("core" in parts or options.rate)):
        parser.error(f"the parts are {', '.join(PARTS)}; overload needs core or --rate")
    commits = [options.against, ""] if options.against else [""]
    with ExitStack() as stack:
        shops = [start_shop(stack, commit, parts, scale) for commit in commits]
        held = highest_rates(shops, scale) if "core" in parts else [options.rate] * len(shops)
        for shop, rate in zip(shops, held, strict=True) if "overload" in parts else ():
            print(f"\n## {shop.checkout.name}")
            overload(shop, rate, scale)
    if options.against and "core" in parts:
        print(f"\nOne core holds {held[1] / held[0]:.2f} times what it holds at {options.against}.")


if __name__ == "__main__":
    main()
