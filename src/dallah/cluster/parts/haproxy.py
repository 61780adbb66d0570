"""HAProxy in front of the instances."""

from collections.abc import Sequence
from ipaddress import ip_network

from dallah.capacity.plan.shop import THREADS
from dallah.cluster.parts.values import Address, host_name
from dallah.cluster.rendering import render

SPARE_THREADS = 2  # of each instance, so that a busy one still answers its health check


def haproxy_files(
    listen: Address,
    *,
    status: Address,
    nameserver: Address | None,
    instances: Address | str | tuple[Address, ...],
    most_instances: int,
    workers: int,
    edges: Sequence[str] = (),
) -> dict[str, str]:
    """`instances` is a name with one A record each and their port, or an SRV name, or else
    their own addresses, which need no `nameserver`.

    `workers` is the web processes of one instance. `edges` are the networks of a CDN or a TLS
    proxy in front, whose forwarded headers are believed.
    """
    values = {
        "listen": listen,
        "status": status,
        "nameserver": nameserver,
        "instances": host_name(instances) if isinstance(instances, str) else instances,
        "by_srv": isinstance(instances, str),
        "listed": instances if isinstance(instances, tuple) else (),
        "most_instances": most_instances,
        "requests_each": workers * THREADS - SPARE_THREADS,
        "edges": [ip_network(edge) for edge in edges],
    }
    return render("haproxy", values)
