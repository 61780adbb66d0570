"""Varnish as the shop's own CDN."""

from collections.abc import Sequence
from ipaddress import ip_network

from dallah.cluster.parts.values import Address
from dallah.cluster.rendering import render


def varnish_files(origin: Address, *, purgers: Sequence[str]) -> dict[str, str]:
    """`purgers` are the addresses or networks that the shop's workers run on."""
    return render("varnish", {"origin": origin, "purgers": [ip_network(p) for p in purgers]})


def varnish_settings(server: Address, *, pages: bool) -> dict[str, str]:
    purging = {"DALLAH_CDN_PURGE_URL": f"varnish://{server}"} if pages else {}
    return {"DALLAH_CDN_URL": server.url} | purging
