"""Formats a run's result as the tables of the manual."""

from collections.abc import Callable, Iterable

from benchmarks.peers.system import OPERATIONS

UNCACHED = {name: label for name, label in OPERATIONS.items() if name != "cached"}
JOBS = {"jobs": "Background jobs, for each order"}


def number(value: float | None) -> str:
    """Format a number to about three significant digits."""
    if value is None:
        return "–"
    places = 0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3
    return f"{value:,.{places}f}"


def table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [list(head), *map(list, rows)]
    lines.insert(1, ["---"] * len(lines[0]))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if lines[2:] else ""


def tables(result: dict, with_statements: bool) -> str:
    systems = list(result["systems"].values())
    versions = {each["label"].split(",")[0]: each["version"] for each in systems}
    names = ", ".join(f"{label} {version}" for label, version in versions.items())
    parts = [
        f"{names}, PostgreSQL {result['postgresql']}. {result['products']:,} products; "
        f"{result['rounds']} rounds of {result['seconds']} s.",
        _cached(systems),
        _by_operation(systems, "Uncached: CPU ms (SQL statements)", UNCACHED | JOBS, _cost),
        "CPU is the application's and the database's. After each + are the statements that only "
        "begin or end a transaction or a savepoint.",
        _by_operation(systems, "Uncached: a second (p99 in ms)", UNCACHED, _speed),
        table(
            ["", "Idle memory, MB (PSS, web and job processes)"],
            ([s["label"], number(s["idle_megabytes"])] for s in systems if "idle_megabytes" in s),
        ),
        _ratios(result["ratios"]),
        *(_statements(systems) if with_statements else ()),
    ]
    return "\n\n".join(filter(None, parts))


def _cached(systems: list[dict]) -> str:
    rows = (
        [each["label"], *(number(found[name]) for name in ("cpu_ms", "per_second", "p99_ms"))]
        for each in systems
        if (found := each["operations"].get("cached"))
    )
    return table(["Cached product page", "CPU ms", "Requests a second", "p99 in ms"], rows)


def _by_operation(systems: list[dict], title: str, labels: dict, cell: Callable) -> str:
    shown = [each for each in systems if set(each["operations"]) & set(labels)]
    rows = (
        [label, *(cell(found) if (found := s["operations"].get(name)) else "–" for s in shown)]
        for name, label in labels.items()
        if any(name in each["operations"] for each in shown)
    )
    return table([title, *(each["label"] for each in shown)], rows)


def _cost(found: dict) -> str:
    if "statements" not in found:
        return number(found["cpu_ms"])
    control = round(found["transaction_statements"])
    counts = f"{found['statements']:.0f}" + (f" + {control}" if control else "")
    return f"{number(found['cpu_ms'])} ({counts})"


def _speed(found: dict) -> str:
    return f"{number(found['per_second'])} ({number(found['p99_ms'])})"


def _ratios(ratios: list[dict]) -> str:
    rows = ([each["name"], number(each["postgresql"]), number(each["sqlite"])] for each in ratios)
    return table(["", "PostgreSQL", "SQLite"], rows)


def _statements(systems: list[dict]) -> Iterable[str]:
    for system in systems:
        for name, found in system["operations"].items():
            often = ((n, text) for text, n in found.get("by_statement", {}).items() if n >= 0.05)
            if lines := [f"{n:7.2f}  {_shortened(' '.join(text.split()))}" for n, text in often]:
                parts = f"{found['application_cpu_ms']:.2f} + {found['database_cpu_ms']:.2f} ms"
                yield "\n".join([f"{system['label']}, {name}: {parts}", *lines])


def _shortened(statement: str) -> str:
    if statement.startswith("SELECT") and " FROM " in statement:
        statement = "…" + statement[statement.index(" FROM ") :]
    return statement.replace('"', "")[:170]
