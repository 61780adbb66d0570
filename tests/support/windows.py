"""Windows as a sampler would give them, for the doctor's pure rules."""

from dataclasses import replace

from dallah.capacity.doctor.rules.diagnose import diagnose
from dallah.capacity.doctor.window import Host, Point, Process, Service, Window

MIB = 2**20
MIDNIGHT = 1_767_225_600  # 2026-01-01, UTC
_POINT = {"busy": 0.1, "steal": 0.0, "iowait": 0.0, "running": 0.1, "blocked": 0.0}
_POINT |= {"memory_used": 0.3}


def host(cpus=4, seconds=10, **values):
    point = Point(seconds=1, **{name: values.pop(name, usual) for name, usual in _POINT.items()})
    calm = Host(
        cpus=cpus,
        points=[point] * seconds,
        niced=0,
        load=0.1,
        switches=900,
        io_stalled=0,
        memory_stalled=0,
        memory_bytes=8192 * MIB,
        swapped_in=0,
        swapped_out=0,
        oom_kills=0,
    )
    return replace(calm, **values)


def service(process=None, **values):
    """`process` holds the fields of its one process."""
    processes = [Process(pid=7, **process)] if process else []
    usual = {"name": "app", "pid": 7, "cores": sum(each.cores for each in processes)}
    return Service(**usual | values, processes=processes)


def window(*services, machine=None, at=0, **values):
    machine = machine or host()
    seconds = len(machine.points)
    return Window(
        start=MIDNIGHT + at, seconds=seconds, host=machine, services=list(services), **values
    )


def codes_in(made):
    return [finding.code for finding in diagnose(made)[0]]


def unknown_in(made):
    return [unknown.what for unknown in diagnose(made)[1]]
