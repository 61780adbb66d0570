"""PgBouncer in transaction mode, in front of the primary."""

from dallah.capacity.plan.connections import available_of
from dallah.cluster.parts.postgresql import DATABASE
from dallah.cluster.parts.values import Address, Login
from dallah.cluster.rendering import render


def pgbouncer_files(
    listen: Address, *, server: Address, login: Login, max_connections: int, most_clients: int
) -> dict[str, str]:
    """`max_connections` is PostgreSQL's. A fifth stay free, for migrations, backups and people."""
    values = {
        "listen": listen,
        "server": server,
        "login": login,
        "database": DATABASE,
        "pool": max(available_of(max_connections) * 4 // 5, 1),
        "most_clients": most_clients,
    }
    return render("pgbouncer", values)
