"""Dallah's CPU time beside that of the other systems in the same run."""

from benchmarks.peers.system import OPERATIONS

SHOPS = ("dallah-postgresql", "dallah-sqlite")
PEERS = ("oscar", "vendure")
EARLIER = "dallah-earlier"


def ratios(systems: dict) -> list[dict]:
    """Return a row for each ratio whose systems ran, with its value on each database."""

    def cpu(key: str, operation: str) -> float | None:
        return systems.get(key, {}).get("operations", {}).get(operation, {}).get("cpu_ms")

    def cheaper(operation: str, than: tuple[str, ...]) -> list[float | None]:
        others = [cpu(key, operation) for key in than]
        least = None if None in others else min(others)
        return [_ratio(least, cpu(key, operation)) for key in SHOPS]

    nginx = cpu("nginx", "cached")
    rows = {
        "Cached product, times nginx": [_ratio(cpu(key, "cached"), nginx) for key in SHOPS],
        "The same with Valkey": [_ratio(cpu("dallah-valkey", "cached"), nginx), None],
    }
    for name, label in OPERATIONS.items():
        rows[f"{label}, times cheaper than the better peer"] = cheaper(name, PEERS)
    if earlier := systems.get(EARLIER):
        for name, label in (OPERATIONS | {"jobs": "An order's jobs"}).items():
            title = f"{label}, times cheaper than {earlier['version']}"
            rows[title] = [cheaper(name, (EARLIER,))[0], None]
    return [
        {"name": name, "postgresql": postgresql, "sqlite": sqlite}
        for name, (postgresql, sqlite) in rows.items()
        if postgresql or sqlite
    ]


def _ratio(above: float | None, below: float | None) -> float | None:
    return above / below if above and below else None
