"""The services that call the instances: Caddy, then Varnish, then HAProxy; and Prometheus."""

import re

from dallah.cluster.deploy.secret_values import secret
from dallah.cluster.deploy.topology import LOCALHOST, Service, Site, Topology
from dallah.cluster.local.layout import Part
from dallah.cluster.parts.haproxy import haproxy_files
from dallah.cluster.parts.prometheus import prometheus_files
from dallah.cluster.parts.values import Address
from dallah.cluster.parts.varnish import varnish_files
from dallah.cluster.rendering import render

MOST_INSTANCES = 32  # the most that can be asked for, twice over for a deploy
CDN_MB = 256


def caddy(topology: Topology, site: Site) -> Service:
    """One server's Caddyfile, which buffers bodies, with the cluster behind it."""
    behind = "varnish" if Part.VARNISH in topology.parts else "haproxy"
    http, https = site.addresses["caddy-http"].port, site.addresses["caddy"].port
    values = {"domain": topology.domain, "www": topology.www, "port": 0, "python": ""}
    options = ["admin off", "skip_install_trust", f"http_port {http}", f"https_port {https}"]
    private = ["@metrics path /metrics /metrics/*", "respond @metrics 404"]
    private += ["@purge method PURGE", "respond @purge 405"]
    text = render("systemd", values)["Caddyfile"]
    text = _changed(text, r"deploy systemd", "deploy")
    text = _changed(text, r"127\.0\.0\.1:0\b", str(site.addresses[behind]))
    text = _changed(text, r"^\{\n", r"\g<0>" + "".join(f"\t{line}\n" for line in options))
    text = _changed(text, r"^\troute \{\n", r"\g<0>" + "".join(f"\t\t{x}\n" for x in private))
    idle = "# Varnish hangs up after 5 s, and no order may be sent down a closing connection."
    text = _changed(text, r"^(\t+)(?:#.*\n\t+)*keepalive \d+s", rf"\1{idle}\n\1keepalive 4s")
    if topology.domain == LOCALHOST:  # or a browser would want HTTPS of everything on localhost
        text = _changed(text, r"max-age=\d+", "max-age=0")
    return Service(
        "caddy",
        "caddy:2.10-alpine",
        'export XDG_DATA_HOME="$PWD" XDG_CONFIG_HOME="$PWD"\n'
        'exec caddy run --adapter caddyfile --config "$config/Caddyfile"',
        memory_mb=512,
        programs=("caddy",),
        ports=(http, https),
        public=True,
        files={"Caddyfile": text},
        disk_gb=1,
        calls=(behind,),
    )


def varnish(topology: Topology, site: Site) -> Service:
    listen = site.listen("varnish")
    return Service(
        "varnish",
        "varnish:7.7",
        "# It drops an idle connection before HAProxy does.\n"
        f'exec varnishd -F -j none -T none -a {listen} -n "${{TMPDIR:-/tmp}}/varnish" \\\n'
        f'    -f "$config/default.vcl" -s malloc,{CDN_MB}m -p vsl_space=8m '
        "-p backend_idle_timeout=10",
        memory_mb=2 * CDN_MB,
        programs=("varnishd",),
        ports=(listen.port,),
        files=varnish_files(site.addresses["haproxy"], purgers=site.networks),
        # No DALLAH_CDN_URL: it answers at the shop's own address.
        gives={"DALLAH_CDN_PURGE_URL": f"varnish://{site.addresses['varnish']}"},
        calls=("haproxy",),
        compiles=True,
    )


def haproxy(topology: Topology, site: Site) -> Service:
    listen = site.listen("haproxy")
    files = haproxy_files(
        listen,
        status=site.inside("haproxy-status"),
        nameserver=Address("__NAMESERVER__", 53),
        instances=site.addresses["app"],
        most_instances=MOST_INSTANCES,
        workers=topology.cpus,
        edges=site.proxies,
    )
    if site.instances:
        servers = (f"    server app{n} {each}" for n, each in enumerate(site.instances, 1))
        text = _changed(files["haproxy.cfg"], r"^resolvers .*\n(?: .*\n)+\n", "")
        files["haproxy.cfg"] = _changed(text, r"^ +server-template .*", "\n".join(servers))
    return Service(
        "haproxy",
        "haproxy:3.0-alpine",
        'exec haproxy -W -db -f "$config/haproxy.cfg"',
        memory_mb=256,
        programs=("haproxy",),
        ports=(listen.port,),
        files=files,
        calls=("app",),
        stop_signal="SIGUSR1",  # finishes the requests under way
    )


def prometheus(topology: Topology, site: Site) -> Service:
    app = site.addresses["app"]
    files = prometheus_files(site.instances or [app], token=secret("METRICS_TOKEN"))
    if not site.instances:
        by_dns = f'dns_sd_configs:\n      - {{names: ["{app.host}"], type: A, port: {app.port}}}'
        listed = rf'static_configs:\n +- targets:\n +- "{re.escape(str(app))}"'
        files["prometheus.yml"] = _changed(files["prometheus.yml"], listed, by_dns)
    return Service(
        "prometheus",
        "prom/prometheus:v3.5.0",
        'exec prometheus --config.file="$config/prometheus.yml" --storage.tsdb.path=data \\\n'
        f"    --storage.tsdb.retention.size=4GB --web.listen-address={site.listen('prometheus')}",
        memory_mb=512,
        programs=("prometheus",),
        ports=(site.addresses["prometheus"].port,),
        files=files,
        disk_gb=5,
        calls=("app",),
    )


def _changed(text: str, pattern: str, replacement: str) -> str:
    changed, count = re.subn(pattern, replacement, text, flags=re.MULTILINE)
    if not count:
        raise LookupError(f"A template no longer has {pattern!r}.")
    return changed
