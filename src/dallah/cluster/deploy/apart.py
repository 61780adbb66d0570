"""Members that Kubernetes must keep on different nodes, and take away one at a time."""

import json
from collections.abc import Sequence

from dallah.cluster.deploy.topology import Service
from dallah.cluster.rendering import render

_CONTAINERS = "      containers:\n"


def manifests_apart(groups: Sequence[Sequence[str]], services: Sequence[Service]) -> dict[str, str]:
    """`services` are the members of the groups, and whatever calls them."""
    named, files = {service.name: service for service in services}, {}
    for group in groups:
        more = render("deploy/apart", {"group": group, "kind": named[group[0]].image})
        for name in group:
            callers = [other.name for other in services if name in other.calls + other.peers]
            values = {"service": named[name], "callers": callers, "json": json.dumps}
            pod, rest = render("deploy/workload", values)["manifest"].split(_CONTAINERS)
            budget = more["budget"] if name == group[0] else ""
            files[f"manifests/{name}.yaml"] = pod + more["affinity"] + _CONTAINERS + rest + budget
    return files
