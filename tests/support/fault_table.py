"""The faults that the doctor must name, each beside a twin that it must leave alone."""

from collections.abc import Callable
from contextlib import contextmanager
from functools import partial as given
from typing import NamedTuple

from tests.support import database_faults, faults
from tests.support.doctor import examine_as_both
from tests.support.faults import CPUS, MIB


class Case(NamedTuple):
    name: str
    code: str
    fault: Callable
    twin: Callable
    seconds: float = 1.5
    quiet: bool = True  # whether it needs the machine to itself


HEADLINE = [
    Case(
        "A cgroup quota",
        "cpu_throttled",
        given(faults.threads, "python", 1, cpus=0.3),
        given(faults.threads, "serving", 1, cpus=0.3),
    ),
    Case(
        "GIL-bound threads",
        "gil_contention",
        given(faults.threads, "python", 4),
        given(faults.threads, "native", 4),
    ),
    Case(
        "A busy single process",
        "single_core",
        given(faults.spinners, 1),
        given(faults.spinners, CPUS),
    ),
    Case(
        "A blocked loop, Node",
        "loop_blocked",
        given(faults.node_loop, "spin"),
        given(faults.node_loop, "busy"),
    ),
    Case(
        "Too many Gunicorn workers",
        "too_many_workers",
        given(faults.gunicorn, 9, cpus=1),
        given(faults.gunicorn, 3, cpus=1),
        seconds=0.5,
        quiet=False,
    ),
]
# Only root and the process's own user can see that it runs asyncio.
ASYNCIO = Case(
    "A blocked loop, asyncio",
    "loop_blocked",
    given(faults.python_loop, "asyncio", "sleep"),
    given(faults.python_loop, "asyncio", "offloaded"),
)
MEMORY = Case(
    "Near a memory limit",
    "memory_pressure",
    given(faults.holding, 90, memory=102 * MIB),
    given(faults.holding, 20, memory=102 * MIB),
    seconds=0.5,
    quiet=False,
)


def reports_on(case, *, healthy):
    """Root's and an unprivileged user's."""
    with (case.twin if healthy else case.fault)() as target:
        flag = "--pid" if isinstance(target, int) else "--database"
        return examine_as_both(flag, target, "--seconds", case.seconds)


@contextmanager
def database_cases():
    with database_faults.database_server() as server:
        yield [
            Case(name, code, given(fault, server), given(fault, server, healthy=True), seconds)
            for name, code, fault, seconds in (
                ("A full PostgreSQL", "db_connections", database_faults.full_database, 0.5),
                ("A table scan", "missing_index", database_faults.table_scan, 2),
            )
        ]
