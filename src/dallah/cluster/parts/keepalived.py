"""keepalived, which keeps one address on one of several balancers."""

from collections.abc import Sequence
from ipaddress import IPv4Address

from dallah.cluster.parts.values import Address, host_name, word
from dallah.cluster.rendering import render


def keepalived_files(
    floating: str, *, own: str, machines: Sequence[str], interface: str, check: str, user: str
) -> dict[str, str]:
    """`check` is a command of plain words, which `user` runs: it fails unless `own` can serve."""
    values = {
        "floating": IPv4Address(floating),
        "own": IPv4Address(own),
        "peers": [IPv4Address(each) for each in machines if each != own],
        "interface": host_name(interface),
        # It tells pairs on one network apart, as their floating addresses do.
        "router_id": IPv4Address(floating).packed[-1] or 255,
        "check": check,
        "user": word(user),
    }
    return render("keepalived", values)


def balancer_check(curl: str, status: Address, *in_front: Address) -> str:
    """Asks HAProxy whether it runs, and has an instance to send to; and any proxy in front."""
    urls = " ".join(f"-o /dev/null {each.url}/serves" for each in (status, *in_front))
    return f"{curl} -q -fs --fail-early --noproxy * --max-time 1.5 {urls}"
