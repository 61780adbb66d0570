"""PostgreSQL, as a primary or as its streaming replica."""

from collections.abc import Sequence
from ipaddress import ip_network

from dallah.cluster.parts.values import Address, Login
from dallah.cluster.rendering import render

DATABASE = "dallah"


def postgresql_files(
    listen: Address,
    *,
    clients: Sequence[str],
    max_connections: int,
    shared_buffers_mb: int,
    primary: tuple[Address, Login] | None = None,
) -> dict[str, str]:
    """`clients` are networks. With `primary`, it is a replica of that server."""
    values = {
        "listen": listen,
        "clients": [ip_network(client) for client in clients],
        "max_connections": max_connections,
        "shared_buffers_mb": shared_buffers_mb,
        "primary": primary and database_url(*primary),
    }
    return render("postgresql", values) | ({"standby.signal": ""} if primary else {})


def database_url(server: Address, login: Login, database: str = DATABASE) -> str:
    return f"postgresql://{login.user}:{login.password}@{server}/{database}"
