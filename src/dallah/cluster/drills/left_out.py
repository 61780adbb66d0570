"""The drills of the last steps need programs and permissions that most users have no use for."""

import textwrap
from collections.abc import Mapping, Sequence

from dallah.capacity.errors import UsageError
from dallah.cluster.drills.scene import Drill
from dallah.cluster.local.cluster import require_programs


def sort_out(drills: Sequence[Drill]) -> tuple[list[Drill], dict[str, str]]:
    """Those to run, and why each other is not. A drill of the usual parts is never left out."""
    reasons = {}
    for drill in drills:
        if drill.layout.kind:
            try:
                require_programs(drill.layout)
            except UsageError as error:
                reasons[drill.name] = str(error)
    return [drill for drill in drills if drill.name not in reasons], reasons


def left_out_text(reasons: Mapping[str, str]) -> list[str]:
    lines = []
    for name, reason in reasons.items():
        first, *commands = reason.splitlines()
        lines += ["", *textwrap.wrap(f"Left out {name}. {first}", 100), *commands]
    return lines
