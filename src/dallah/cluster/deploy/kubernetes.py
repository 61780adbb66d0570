"""A cluster on Kubernetes, as a folder for `kubectl apply -k`."""

import json
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from dallah.capacity.errors import UsageError
from dallah.cluster.deploy.additions import ports_of
from dallah.cluster.deploy.image import stages
from dallah.cluster.deploy.services import config_of
from dallah.cluster.deploy.topology import Service, Site, Topology
from dallah.cluster.parts.values import Address
from dallah.cluster.rendering import render

_IMAGE = re.compile(r"[a-z0-9][a-z0-9.-]*(:[0-9]+(?=/))?(/[a-z0-9][a-z0-9._-]*)*")
# Pods may have any private address. Network policies say which of them may call which.
_PODS = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10")


def kubernetes_site(topology: Topology) -> Site:
    ports = ports_of(topology)
    return Site(
        "kubernetes",
        addresses={n: Address(f"{n}.dallah.svc.cluster.local", port) for n, port in ports.items()},
        bind="0.0.0.0",  # noqa: S104 (in a pod)
        networks=_PODS,
        proxies=_PODS,
    )


def kubernetes_files(services: Sequence[Service], source: Path, image: str) -> dict[str, str]:
    if not _IMAGE.fullmatch(image):
        raise UsageError(
            f"--image {image[:80]!a} is not a repository; "
            "give one like registry.example.com/me/dallah, in small letters and with no tag."
        )
    values = {
        "services": services,
        "configs": {service.name: sorted(config_of(service)) for service in services},
        "stages": stages(services),
        "image": image,
        "source": shlex.quote(str(source)),
    }
    files = render("deploy/kubernetes", values)
    for service in services:
        callers = [other.name for other in services if service.name in other.calls + other.peers]
        own = {"service": service, "callers": callers, "json": json.dumps}
        files[f"manifests/{service.name}.yaml"] = render("deploy/workload", own)["manifest"]
    return files
