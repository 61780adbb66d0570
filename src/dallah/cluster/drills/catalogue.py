"""Every drill, in the order in which a shop meets its part."""

from difflib import get_close_matches

from dallah.capacity.errors import UsageError
from dallah.cluster.drills.scene import Drill
from dallah.cluster.drills.scripts import (
    broker,
    caches,
    databases,
    disasters,
    failover,
    instances,
    services,
)

_SCRIPTS = (instances, caches, databases, services, broker, failover, disasters)
DRILLS: list[Drill] = [drill for script in _SCRIPTS for drill in script.DRILLS]


def drill_named(name: str) -> Drill:
    known = {drill.name: drill for drill in DRILLS}
    if name not in known:
        close = get_close_matches(name[:40].lower(), known, n=1)
        hint = f"did you mean {close[0]}?" if close else "`dallah cluster drill --list` shows them."
        raise UsageError(f"There is no drill {name[:40]!a}; {hint}")
    return known[name]
