"""The services that the shop keeps things in."""

import shlex
from dataclasses import replace

from dallah.cluster.deploy.secret_values import secret
from dallah.cluster.deploy.sizes import max_connections, most_clients
from dallah.cluster.deploy.topology import Service, Site, Topology
from dallah.cluster.parts.garage import BUCKET, garage_files, garage_settings, garage_setup
from dallah.cluster.parts.meilisearch import meilisearch_environment, meilisearch_settings
from dallah.cluster.parts.pgbouncer import pgbouncer_files
from dallah.cluster.parts.postgresql import DATABASE, database_url, postgresql_files
from dallah.cluster.parts.valkey import valkey_files, valkey_settings
from dallah.cluster.parts.values import Login
from dallah.cluster.rendering import render

SHOP = Login("dallah", secret("DATABASE_PASSWORD"))
REPLICATOR = Login("replicator", secret("REPLICATION_PASSWORD"))
BUFFERS_MB, CONNECTION_MB, CACHE_MB, INDEXING_MB = 256, 8, 256, 512


def postgresql(topology: Topology, site: Site) -> Service:
    passwords = ("SUPERUSER_PASSWORD", "DATABASE_PASSWORD", "REPLICATION_PASSWORD")
    return replace(
        _database("postgresql", topology, site),
        environment={name: secret(name) for name in passwords},
        gives={"DALLAH_DATABASE_URL": database_url(site.addresses["postgresql"], SHOP)},
    )


def replica(topology: Topology, site: Site) -> Service:
    return replace(
        _database("replica", topology, site),
        gives={"DALLAH_REPLICA_URLS": database_url(site.addresses["replica"], SHOP)},
        calls=("postgresql",),
        waits_for=("postgresql",),
    )


def _database(name: str, topology: Topology, site: Site) -> Service:
    primary = site.addresses["postgresql"] if name == "replica" else None
    listen, connections = site.listen(name), max_connections(topology)
    files = postgresql_files(
        listen,
        clients=site.networks,
        max_connections=connections,
        shared_buffers_mb=BUFFERS_MB,
        primary=(primary, REPLICATOR) if primary else None,
    )
    files.pop("standby.signal", None)  # it belongs with the data, where the script puts it
    values = {"primary": primary, "shop": SHOP, "replicator": REPLICATOR, "database": DATABASE}
    return Service(
        name,
        "postgres:17-bookworm",
        render("deploy/postgresql", values)["script"],
        memory_mb=2 * BUFFERS_MB + connections * CONNECTION_MB,
        programs=("initdb", "pg_isready"),
        ports=(listen.port,),
        files=files,
        disk_gb=20,
        probe=("pg_isready", "-q", "-h", "127.0.0.1", "-p", str(listen.port), "-U", SHOP.user),
        user_id=999,  # the image's own, since initdb needs a user with a name
        stop_signal="SIGINT",  # SIGTERM would wait for every pool to hang up
        stop_seconds=120,
    )


def pgbouncer(topology: Topology, site: Site) -> Service:
    listen = site.listen("pgbouncer")
    return Service(
        "pgbouncer",
        "pgbouncer",
        'cd "$config"\nexec pgbouncer pgbouncer.ini',
        memory_mb=128,
        programs=("pgbouncer",),
        ports=(listen.port,),
        files=pgbouncer_files(
            listen,
            server=site.addresses["postgresql"],
            login=SHOP,
            max_connections=max_connections(topology),
            most_clients=most_clients(topology),
        ),
        gives={"DALLAH_DATABASE_URL": database_url(site.addresses["pgbouncer"], SHOP)},
        calls=("postgresql",),
        waits_for=("postgresql",),
    )


def valkey(topology: Topology, site: Site) -> Service:
    listen, password = site.listen("valkey"), secret("VALKEY_PASSWORD")
    return Service(
        "valkey",
        "valkey/valkey:9.0-alpine",
        'exec valkey-server "$config/valkey.conf"',
        memory_mb=CACHE_MB * 3 // 2,
        programs=("valkey-server",),
        ports=(listen.port,),
        files=valkey_files(listen, password=password, memory_mb=CACHE_MB),
        gives=valkey_settings(site.addresses["valkey"], password),
    )


def garage(topology: Topology, site: Site) -> Service:
    listen, key = site.listen("garage"), Login(secret("GARAGE_KEY_ID"), secret("GARAGE_KEY"))
    setup = "\n".join(map(shlex.join, garage_setup("NODE", key, capacity_gb=20)))
    files = garage_files(listen, rpc=site.inside("garage-rpc"), rpc_secret=secret("GARAGE_RPC"))
    return Service(
        "garage",
        "garage",
        render("deploy/garage", {"bucket": BUCKET})["script"],
        memory_mb=512,
        programs=("garage",),
        ports=(listen.port,),
        files=files | {"setup.txt": f"{setup}\n"},
        environment={"RUST_LOG": "warn"},  # or it logs every file that is read
        gives=garage_settings(site.addresses["garage"], key),
        disk_gb=20,
        probe=("test", "-e", f"{site.state.format(name='garage')}/ready"),
    )


def meilisearch(topology: Topology, site: Site) -> Service:
    listen, key = site.listen("meilisearch"), secret("MEILISEARCH_KEY")
    return Service(
        "meilisearch",
        "getmeili/meilisearch:v1.35.1",
        "exec meilisearch --log-level WARN",
        memory_mb=2 * INDEXING_MB,
        programs=("meilisearch",),
        ports=(listen.port,),
        environment=meilisearch_environment(listen, key=key, memory_mb=INDEXING_MB),
        gives=meilisearch_settings(site.addresses["meilisearch"], key),
        disk_gb=5,
    )
