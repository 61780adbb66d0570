"""Chooses a number of worker processes, and explains the choice."""

from dataclasses import dataclass

from dallah.capacity.plan.resources import Resources, WorkerMemory
from dallah.capacity.plan.workers import WORKERS_SHARE_OF_MEMORY, Server, count_workers
from dallah.capacity.sizes import MIB, counted, format_memory

TYPICAL_MIB = {
    "gunicorn": 128,
    "uvicorn": 128,
    "php-fpm": 64,
    "nginx": 16,
    "node": 256,
    "jobs": 128,
}
NO_CONNECTION = "There is not one database connection for each instance; put PgBouncer in front."


@dataclass(frozen=True)
class Processes:
    count: int
    reason: str
    problems: list[str]
    connections_each: int | None


def size_processes(server: Server, resources: Resources, rule: str) -> Processes:
    """`rule` is the sentence that explains what `workers_by_cpus` does for this server."""
    cost = resources.worker_memory or WorkerMemory(
        TYPICAL_MIB[server] * MIB, source="assumed; --pid measures it"
    )
    slots = None if server == "nginx" else resources.slots
    overlap = server != "php-fpm"  # its reload ends the old children before it starts new ones
    budget = slots and slots.budget(overlap=overlap)
    count = count_workers(
        server,
        resources.cpus,
        resources.work,
        memory_bytes=resources.memory,
        worker_bytes=cost.each,
        shared_bytes=cost.shared,
        connections=budget,
    )
    reasons, problems = [rule], []
    if resources.memory:
        shared = f", less {format_memory(cost.shared)} shared," if cost.shared else ""
        holds = (
            f"{WORKERS_SHARE_OF_MEMORY:.0%} of {format_memory(resources.memory)}{shared} holds "
            f"{count.by_memory:,} at {format_memory(cost.each)} each ({cost.source})."
        )
        reasons.append(f"Memory sets the number: {holds}" if count.bound_by == "memory" else holds)
        if not count.by_memory:
            needed = format_memory((cost.each + cost.shared) / WORKERS_SHARE_OF_MEMORY)
            problems.append(f"One worker needs {needed} of memory, with its headroom.")
    if slots and count.bound_by == "connections":
        reasons.append(
            f"The database caps it: {slots.describe(overlap=overlap)}. "
            "--max-connections or --no-database lifts that."
        )
    if budget == 0:
        problems.append(NO_CONNECTION)
    each = None if budget is None else max(budget // count.workers, 1)
    return Processes(count.workers, " ".join(reasons), problems, each)


def per_cpu_rule(resources: Resources, why: str) -> str:
    rounded = ", rounded down and at least one" if resources.cpus % 1 else ""
    return f"One for each of {counted(resources.cpus, 'CPU')}{rounded}: {why}."
