"""Two regions: what each adds to its PostgreSQL, and the HAProxy that links them."""

from collections.abc import Mapping
from typing import NamedTuple

from dallah.cluster.parts.postgresql import DATABASE, database_url
from dallah.cluster.parts.values import Address, Login, host_name, word
from dallah.cluster.rendering import render
from dallah.infra.region import STANDBY_NAME

IN_A_REGION = '. "$config/region.sh"\n'  # goes before the line that starts PostgreSQL
# What a standby answers from its own database and files. A test compares it with the shop's list.
CATALOG = (
    r"^/((en/)?((products|search)(/.*)?|(categories|pages|sitemaps)/.*|robots[.]txt|sitemap[.]xml)?"
    r"|api/v1/products(/.*)?|(static|media)/.*|health|ready)$"
)


class Pairing(NamedTuple):
    other: Address  # the other region's PostgreSQL
    replicator: Login
    shop_user: str


class Way(NamedTuple):
    """In the standby region: where requests arrive, and the two regions' balancers."""

    listen: Address
    here: Address
    home: Address


def home_files(pairing: Pairing, *, port: int, admin: Login, synchronous: bool) -> dict[str, str]:
    """Its `postgresql.conf` is lines to add."""
    own = {"port": port, "admin": admin, "synchronous": synchronous}
    return render("region/home", _values(pairing) | own)


def standby_files(pairing: Pairing) -> dict[str, str]:
    """Its `postgresql.conf` is lines to add to a primary's."""
    home_url = database_url(pairing.other, pairing.replicator)
    return render("region/standby", _values(pairing) | {"home_url": home_url})


def link_files(
    offered: Mapping[str, tuple[Address, Address]], *, other: str, way: Way | None = None
) -> dict[str, str]:
    """`offered` is where to listen for the host `other`, and what is behind each."""
    values = {"offered": offered, "other": host_name(other), "way": way, "catalog": CATALOG}
    return render("region/link", values)


def _values(pairing: Pairing) -> dict[str, object]:
    shop = word(pairing.shop_user)
    return pairing._asdict() | {"shop": shop, "slot": STANDBY_NAME, "database": DATABASE}
