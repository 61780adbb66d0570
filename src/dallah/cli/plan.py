import json
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from typing import Annotated

import typer

from dallah.capacity.invocation import as_typed
from dallah.cli.options import AsJson

app = typer.Typer(
    no_args_is_help=True, help="Settings to paste, from the CPUs, the memory and the database."
)

MOST = 1_000_000
TARGETS = {
    "gunicorn": "Workers and threads for Gunicorn.",
    "uvicorn": "Workers and the database pool for Uvicorn.",
    "php-fpm": "A pool's children for PHP-FPM.",
    "nginx": "Workers and connections for nginx.",
    "node": "Processes and heap for Node.",
    "go": "GOMAXPROCS and GOMEMLIMIT for Go.",
    "jvm": "Processors, heap and collector for the JVM.",
    "workers": "How many background workers to run.",
    "dallah": "What `dallah serve` would choose.",
}


class Work(StrEnum):
    waits = "waits"
    computes = "computes"


def _count(text: str, least: int = 1) -> object:
    return typer.Option(min=least, max=MOST, metavar="N", help=text)


Instances = Annotated[int, _count("Servers like this one that share the database.")]
MaxConnections = Annotated[int, _count("PostgreSQL's max_connections.")]
Reserved = Annotated[int, _count("How many of them are not for the application.", least=0)]


@app.command()
def connections(
    workers: Annotated[int, _count("Web processes on each instance.")],
    threads: Annotated[int, _count("Threads in each, or its pool if that is smaller.")],
    job_workers: Annotated[int, _count("Background processes, in all.", least=0)] = 0,
    job_threads: Annotated[int, _count("Threads in each of those.", least=0)] = 1,
    instances: Instances = 1,
    max_connections: MaxConnections = 100,
    reserved: Reserved = 3,
    as_json: AsJson = False,
) -> None:
    """Add up database connections, double them for a deploy, and size pools or PgBouncer."""
    from dallah.capacity.plan.connections import Connections

    job_workers = job_workers if job_threads else 0
    total = Connections(
        workers, threads, job_workers, job_threads, instances, max_connections, reserved
    )
    print(json.dumps(total.as_json()) if as_json else total.text())
    raise typer.Exit(0 if total.fits else 1)


def _command_for(target: str) -> Callable[..., None]:
    def plan(
        cpus: Annotated[
            str | None, typer.Option(metavar="X", help="Such as 2 or 0.5.", show_default="as found")
        ] = None,
        memory: Annotated[
            str | None,
            typer.Option(metavar="SIZE", help="Such as 512M or 4G.", show_default="as found"),
        ] = None,
        work: Annotated[
            Work, typer.Option(help=as_typed("What a request mostly does; `dallah doctor` tells."))
        ] = Work.waits,
        worker_memory: Annotated[
            str | None,
            typer.Option(metavar="SIZE", help="What one worker takes.", show_default="typical"),
        ] = None,
        pid: Annotated[
            int | None,
            typer.Option(
                min=1, metavar="N", help="Measure this running server, and use its limits."
            ),
        ] = None,
        instances: Instances = 1,
        max_connections: MaxConnections = 100,
        reserved: Reserved = 3,
        no_database: Annotated[
            bool, typer.Option("--no-database", help="No cap on connections: none, or SQLite.")
        ] = False,
        as_json: AsJson = False,
    ) -> None:
        from dallah.capacity.host.files import LIVE
        from dallah.capacity.host.report import require_process
        from dallah.capacity.plan import resources
        from dallah.capacity.plan.connections import available_of
        from dallah.capacity.plan.targets import PLANNERS
        from dallah.capacity.sizes import parse_cpus, parse_memory

        require_process(LIVE, pid)
        found = resources.find_resources(
            None if cpus is None else parse_cpus(cpus),
            None if memory is None else parse_memory(memory, "--memory"),
            pid,
        )
        cost = slots = None
        if worker_memory is not None:
            cost = resources.WorkerMemory(parse_memory(worker_memory, "--worker-memory"))
        elif pid is not None:
            cost = resources.measure_workers(pid)
        if not no_database:
            slots = resources.Slots(available_of(max_connections, reserved), instances)
        made = PLANNERS[target](replace(found, work=work.value, worker_memory=cost, slots=slots))
        print(json.dumps(made.as_json()) if as_json else as_typed(made.text()))
        raise typer.Exit(1 if made.problems else 0)

    return plan


for _target, _help in TARGETS.items():
    app.command(_target, help=_help)(_command_for(_target))
