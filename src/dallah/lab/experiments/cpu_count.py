import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack

from dallah.lab.bench import Bench
from dallah.lab.confinement import UNCONFINED, limits_under, on_cpus, under_quota
from dallah.lab.experiment import Experiment
from dallah.lab.launcher import Command
from dallah.lab.result import RUNTIME, Chart, Column, Conclusion, Result, Row, Table
from dallah.lab.runtimes import GO, JAVA, NODE
from dallah.lab.wording import gettext_lazy as _
from dallah.lab.wording import listed

MOST_VERSIONS = 2  # of each runtime, since their answers change between versions
NPROC = Command("nproc", ["sh", "-c", 'count=$(nproc) && echo "{\\"nproc\\": $count}"'])

WHO = RUNTIME._replace(names={"truth": _("The truth")})
CALL = Column("call", _("Asked with"))
FREE = Column("free", _("As it is"), "g")
QUOTA = Column("quota", _("Under a quota"), "g")
CPU_SET = Column("cpu_set", _("On a CPU set"), "g")


def measure(bench: Bench) -> Result:
    allowed = sorted(os.sched_getaffinity(0))
    half = bench.cpus // 2 or max(round(bench.cpus / 2, 2), 0.01)
    wrappers = {FREE.key: UNCONFINED, CPU_SET.key: on_cpus(allowed[: math.ceil(half)])}
    blank = dict.fromkeys([FREE.key, QUOTA.key, CPU_SET.key])
    with ExitStack() as stack:
        with bench.attempt():
            wrappers[QUOTA.key] = stack.enter_context(under_quota(half, bench.launcher))
        truth = {k: limits_under(w, bench.launcher).effective_cpus for k, w in wrappers.items()}
        rows: list[Row] = [{"runtime": "truth", "call": "dallah host"} | blank | truth]
        for name, command in _askers(bench):
            with bench.attempt():
                bench.step(name)
                rows += [{"runtime": name} | blank | row for row in _ask(bench, command, wrappers)]
    title = _("CPUs, as each counts them")
    charts = [Chart(QUOTA if QUOTA.key in wrappers else CPU_SET, [WHO, CALL])]
    table = Table("counts", title, [WHO, CALL, FREE, QUOTA, CPU_SET], rows, charts)
    return Result([table], list(conclude(rows[0], rows[1:], len(allowed))))


def _askers(bench: Bench) -> list[tuple[str, Command]]:
    askers = [("nproc", NPROC), (bench.runtimes.python.name, bench.python("cpu_count.py"))]
    for kind, program, versions in (
        (NODE, "cpu_count.cjs", MOST_VERSIONS),
        (GO, "cpu_count.go", 1),  # each would compile its own library first
        (JAVA, "CpuCount.java", MOST_VERSIONS),
    ):
        with bench.attempt():
            for runtime in bench.runtimes.every(kind)[:versions]:
                askers.append((runtime.name, bench.runtimes.command(runtime, program)))
    return askers


def _ask(bench: Bench, command: Command, wrappers: Mapping[str, Command]) -> list[Row]:
    said = {key: bench.launcher.run(command.under(wrapper)) for key, wrapper in wrappers.items()}
    return [{"call": call} | {key: said[key][call] for key in said} for call in said[FREE.key]]


def conclude(truth: Row, rows: Sequence[Row], allowed: int) -> Iterator[Conclusion]:
    for column in (QUOTA, CPU_SET):
        if (real := truth[column.key]) is None or not rows:
            continue
        facts = {"where": column.label, "real": real}
        if math.ceil(real) >= allowed:  # ignoring the limit would give the same answer
            said = _(
                "{where}: this machine has too few CPUs to tell a right answer from a wrong one.",
                **facts,
            )
            yield Conclusion(f"{column.key}_cannot_tell", said)
            continue
        over = [row for row in rows if row[column.key] > math.ceil(real)]
        under = [row for row in rows if row[column.key] < math.floor(real)]
        if right := [row for row in rows if row not in over and row not in under]:
            said = _(
                "{where} of {real:g}, these were right: {who}.", who=_names(right, rows), **facts
            )
            yield Conclusion(f"{column.key}_seen", said)
        if over:
            said = _(
                "{where} of {real:g}, these said more, and a pool sized by them is too large: "
                "{who}.",
                who=_names(over, rows),
                **facts,
            )
            yield Conclusion(f"{column.key}_overcounted", said)
        if under:
            said = _(
                "{where} of {real:g}, these said fewer: {who}.", who=_names(under, rows), **facts
            )
            yield Conclusion(f"{column.key}_undercounted", said, surprising=True)
    if any(row["call"] == "GOMAXPROCS" and row[QUOTA.key] == 2 for row in rows) and (
        truth[QUOTA.key] <= 1
    ):
        said = _("Go follows a quota from version 1.25, but never lowers `GOMAXPROCS` below 2.")
        yield Conclusion("go_floor", said)


def _names(chosen: Sequence[Row], rows: Sequence[Row]) -> object:
    """With the runtime only where two versions answered differently."""
    split = {row["call"] for row in rows if row not in chosen}
    names = (
        f"`{row['call']}` ({row['runtime']})" if row["call"] in split else f"`{row['call']}`"
        for row in chosen
    )
    return listed(dict.fromkeys(names))


EXPERIMENT = Experiment(
    "cpu-count",
    _("How many CPUs does each runtime think that it has?"),
    ["cpu_count.py", "cpu_count.cjs", "cpu_count.go", "CpuCount.java"],
    measure,
)
