"""Prometheus, reading each instance's /metrics."""

from collections.abc import Sequence

from dallah.cluster.parts.values import Address, word
from dallah.cluster.rendering import render


def prometheus_files(instances: Sequence[Address] | Address, *, token: str) -> dict[str, str]:
    """`instances` are their addresses, or a name with one A record each, and their port.

    Any `*.rules.yml` beside the configuration is loaded as alert rules.
    """
    by_dns = isinstance(instances, Address)
    return render("prometheus", {"instances": instances, "by_dns": by_dns, "token": word(token)})
