"""Prometheus, reading each instance's /metrics."""

from collections.abc import Sequence

from dallah.cluster.parts.values import Address, word
from dallah.cluster.rendering import render


def prometheus_files(instances: Sequence[Address], *, token: str) -> dict[str, str]:
    """Any `*.rules.yml` beside the configuration is loaded as alert rules."""
    return render("prometheus", {"instances": instances, "token": word(token)})
