"""What a local cluster is made of."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from dallah.capacity.errors import UsageError

if TYPE_CHECKING:
    from dallah.cluster.local.cluster import Cluster


class Part(StrEnum):
    """Beside PostgreSQL, HAProxy, the instances and the workers, which always run."""

    PGBOUNCER = "pgbouncer"
    REPLICA = "replica"
    VALKEY = "valkey"
    VARNISH = "varnish"
    GARAGE = "garage"
    MEILISEARCH = "meilisearch"
    MAILPIT = "mailpit"
    PROMETHEUS = "prometheus"


_ALSO_CALLED = {
    "all": tuple(Part),
    "postgresql": (),
    "haproxy": (),
    "cache": (Part.VALKEY,),
    "redis": (Part.VALKEY,),
    "cdn": (Part.VARNISH,),
    "storage": (Part.GARAGE,),
    "s3": (Part.GARAGE,),
    "search": (Part.MEILISEARCH,),
    "mail": (Part.MAILPIT,),
    "metrics": (Part.PROMETHEUS,),
}


@dataclass(frozen=True)
class Layout:
    parts: frozenset[Part] = frozenset()
    apps: int = 2
    web_workers: int = 1  # processes in each instance
    workers: int = 1
    port: int = 0  # the balancer's; 0 is any free one
    max_connections: int = 100
    rate_limits: bool = True
    demo: bool = False
    products: str = ""  # a CSV file's text, to import
    # A subclass, for a cluster that is more than a choice of parts.
    kind: "type[Cluster] | None" = None


def parse_parts(typed: Iterable[str]) -> frozenset[Part]:
    known = {part.value: (part,) for part in Part} | _ALSO_CALLED
    parts: set[Part] = set()
    for name in re.findall(r"[^\s,،]+", " ".join(typed).lower()):
        if name not in known:
            raise UsageError(f"{name[:40]!a} is not a part; choose from {', '.join(Part)}, or all.")
        parts.update(known[name])
    return frozenset(parts)
