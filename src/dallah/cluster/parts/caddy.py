"""Caddy, which ends HTTPS and buffers request bodies, for one server or for a cluster."""

from typing import NamedTuple

from dallah.cluster.domain import Domain
from dallah.cluster.parts.values import Address
from dallah.cluster.rendering import render

HTTPS_ONLY_SECONDS = 180 * 24 * 3600


class EdgePorts(NamedTuple):
    http: int
    https: int


def caddy_files(
    domain: Domain, *, www: bool, behind: Address, cluster: EdgePorts | None = None
) -> dict[str, str]:
    """At the edge of a `cluster`, it also refuses what only the other parts may ask."""
    values = {
        "domain": domain,
        "www": www,
        "behind": behind,
        "cluster": cluster,
        # Or a browser would want HTTPS of everything on localhost.
        "https_only_seconds": 0 if domain.name == "localhost" else HTTPS_ONLY_SECONDS,
    }
    return render("caddy", values)
