"""`process_stopped`: a server that a signal has suspended still listens, but answers nobody."""

from dallah.capacity.doctor.finding import Finding
from dallah.capacity.doctor.rules.load import Load
from dallah.capacity.wording import as_code
from dallah.capacity.wording import gettext_lazy as _


def process_stopped(load: Load) -> Finding | None:
    stopped = load.service.stopped
    if not stopped:
        return None
    command = " ".join(["kill -CONT", *map(str, stopped)])
    return load.finding(
        "process_stopped",
        {"stopped": len(stopped)},
        title=_("A process of the server is suspended"),
        evidence=_(
            "{name} had {count} of its processes suspended at both ends of the sample, out of "
            "{size}.",
            name=load.service.name,
            count=len(stopped),
            size=load.service.size,
        ),
        explanation=_(
            "Ctrl-Z and SIGSTOP suspend a process, and so does reading the terminal from the "
            "background. Its port stays open, but it does no work."
        ),
        advice=_("Let it continue: {command}.", command=as_code(command)),
    )
