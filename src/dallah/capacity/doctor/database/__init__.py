"""The doctor's PostgreSQL checks.

`Probe` reads the server's statistics into samples, which are plain JSON and hold no literal from a
query. `diagnose` turns samples into findings, and needs no server. Each check is one module, with
its `read` and its `check`.
"""

from dallah.capacity.doctor.database.checks import diagnose
from dallah.capacity.doctor.database.probe import Probe

__all__ = ["Probe", "diagnose"]
