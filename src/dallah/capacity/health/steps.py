"""The scaling steps that can be advised, with their costs, in the order to take them."""

from dataclasses import dataclass, replace
from typing import Any

from dallah.capacity.wording import Text
from dallah.capacity.wording import gettext_lazy as _

NEXT, WHY, HOW, PRICE = _("The shop's next step"), _("Because"), _("What to do"), _("Its price")


@dataclass(frozen=True)
class ScalingStep:
    code: str
    name: Text
    how: Text | None = None
    price: Text | None = None
    why: Text | None = None

    def because(self, why: Text) -> "ScalingStep":
        return replace(self, why=why)

    def details(self) -> list[tuple[Text, Text]]:
        rows = (WHY, self.why), (HOW, self.how), (PRICE, self.price)
        return [(label, text) for label, text in rows if text]

    def as_json(self, language: str = "en") -> dict[str, Any]:
        texts = {"name": self.name, "why": self.why, "how": self.how, "price": self.price}
        return {"code": self.code} | {k: t and t.render(language) for k, t in texts.items()}


NONE = ScalingStep("none", _("None: no step is due"))
MEND_QUERY = ScalingStep(
    "mend_query",
    _("Fix the slow query"),
    _("Have a developer read the query's plan, and add the index that it lacks or rewrite it."),
    _("A few hours of a developer's time, and nothing each month. An index slows writes a little."),
)
BIGGER_SERVER = ScalingStep(
    "bigger_server",
    _("Take a bigger server"),
    _("Ask your host for twice the CPUs and memory. The shop uses them when it starts again."),
    _("About twice the server's monthly bill, and a few minutes closed. Nothing new to run."),
)
BIGGER_DATABASE = ScalingStep(
    "bigger_database",
    _("Take a bigger server for the database"),
    _("Double its CPUs and memory, and raise {setting} to match.", setting="`shared_buffers`"),
    _("About twice that server's monthly bill, and a few minutes in which nobody can order."),
)
CDN = ScalingStep(
    "cdn",
    _("Serve files from a CDN"),
    _("Put a CDN in front of the files, and set {setting}.", setting="`DALLAH_CDN_URL`"),
    _("Often free at first, then paid by the gigabyte. Pictures then depend on another company."),
)
POSTGRESQL = ScalingStep(
    "postgresql",
    _("Move the database to its own server"),
    _("Set up PostgreSQL, and copy the shop into it with {command}.", command="`dallah move`"),
    _("A second server's monthly bill, its updates, and the shop closed while it is copied."),
)
SHARED_CACHE = ScalingStep(
    "shared_cache",
    _("Add a shared cache, to prepare for a second server"),
    _("Set up Valkey, and set {setting}.", setting="`DALLAH_CACHE_URL`"),
    _("A small server's monthly bill, and one more part to watch."),
)
STORAGE = ScalingStep(
    "storage",
    _("Move the files to object storage, to prepare for a second server"),
    _("Make a bucket, set {setting}, and move the files.", setting="`DALLAH_STORAGE_URL`"),
    _("A monthly fee by the gigabyte, and one more part to watch."),
)
INSTANCE = ScalingStep(
    "another_instance",
    _("Add another server for the shop"),
    _("Run one more copy of the shop, with the same settings, behind a load balancer."),
    _("Another server's monthly bill, and a load balancer's if you have none yet."),
)
PGBOUNCER = ScalingStep(
    "pgbouncer",
    _("Pool the database's connections"),
    _("Put PgBouncer in front of PostgreSQL, in transaction mode."),
    _("No new server, but one more program that every query depends on."),
)
REPLICAS = ScalingStep(
    "replicas",
    _("Add a read replica"),
    _("Set up a standby of the database, and set {setting}.", setting="`DALLAH_REPLICA_URLS`"),
    _("Another database server's monthly bill, and its lag to watch."),
)
WORKERS = ScalingStep(
    "workers",
    _("Run another job worker"),
    _("Start {command} with the shop's settings.", command="`dallah worker`"),
    _("About 100 MB of memory on this server, or a small server's monthly bill."),
)
ORDER = [
    MEND_QUERY,
    BIGGER_SERVER,
    BIGGER_DATABASE,
    CDN,
    POSTGRESQL,
    SHARED_CACHE,
    STORAGE,
    INSTANCE,
    PGBOUNCER,
    REPLICAS,
    WORKERS,
]
