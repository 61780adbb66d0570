"""Which experiments of `dallah lab` show each finding, the most direct first."""

from dallah.capacity.wording import Text
from dallah.capacity.wording import gettext_lazy as _

SHOWN_BY = {
    "cpu_saturated": ("load-average", "more-threads", "cache-aside"),
    "disk_wait": ("load-average",),
    "context_switching": ("more-threads", "many-waits"),
    "cpu_throttled": ("throttling", "cpu-count"),
    "single_core": ("cpu-bound",),
    "gil_contention": ("cpu-bound", "io-bound"),
    "lock_contention": ("more-threads",),
    "loop_blocked": ("blocked-loop", "loop-order"),
    "too_many_workers": ("more-threads", "cpu-count", "many-waits"),
    "db_connections": ("connections",),
}


def demonstration(code: str) -> list[tuple[Text, Text]]:
    """One more row for a finding's details, or none."""
    commands = [f"`dallah lab {name}`" for name in SHOWN_BY.get(code, ())[:1]]
    return [(_("See why"), Text("{command}", {"command": each})) for each in commands]
