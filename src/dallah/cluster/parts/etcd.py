"""etcd, where Patroni's members agree on who the primary is."""

from collections.abc import Sequence
from typing import NamedTuple

from dallah.cluster.parts.values import Address, host_name
from dallah.cluster.rendering import render


class EtcdMember(NamedTuple):
    name: str
    clients: Address
    peers: Address


def etcd_files(member: EtcdMember, *, members: Sequence[EtcdMember], bind: str) -> dict[str, str]:
    return render("etcd", {"member": member, "members": members, "bind": host_name(bind)})
