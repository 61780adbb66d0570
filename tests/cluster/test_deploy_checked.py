"""The files, as each program's own checker reads them. Each is also shown a broken one."""

import json
import re
import sys
from pathlib import Path

import pytest
from dotenv import dotenv_values

from dallah.cluster.deploy import write
from tests.support.deploying import deploy, passes, run

pytestmark = pytest.mark.live

EVERYTHING = ("--domain", "shop.example.com", "--www", "--apps", "3", "--with", "all")


def spoil(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize("flags", [(), EVERYTHING])
def test_compose_reads_it_and_only_the_edge_is_public(tmp_path, monkeypatch, flags):
    clone = tmp_path / 'نسخة $HOME: "1"'
    monkeypatch.setattr(write, "find_clone", lambda: clone)
    deploy("compose", tmp_path, *flags)
    (tmp_path / "settings.env").write_text("DALLAH_LOG_FORMAT=text")

    read = json.loads(passes(tmp_path, "docker-compose", "config", "--format", "json"))["services"]

    del read["volumes"]
    ports = [(name, port) for name, each in read.items() for port in each.get("ports", ())]
    public = [(name, port["target"]) for name, port in ports if port["host_ip"] != "127.0.0.1"]
    assert public == [("caddy", 80), ("caddy", 443)]
    assert {name for name, _ in ports} <= {"caddy", "prometheus"}
    assert all(each["read_only"] and each["user"][0] != "0" for each in read.values())
    assert read["app"]["deploy"]["replicas"] == (3 if flags else 2)
    assert read["app"]["environment"]["DALLAH_LOG_FORMAT"] == "text"
    assert read["app"]["build"]["context"].replace("$$", "$") == str(clone)
    built = {each["build"]["target"] for each in read.values() if "build" in each}
    assert built <= set(re.findall(r" AS (\w+)", (tmp_path / "Dockerfile").read_text()))
    spoil(tmp_path / "compose.yaml", "stop_signal", "stop_sign")
    assert run(tmp_path, "docker-compose", "config").returncode


def test_kubernetes_schemas_take_every_object(tmp_path):
    import yaml

    deploy("kubernetes", tmp_path, *EVERYTHING, "--image", "registry.example:5000/me/dallah")
    built = tmp_path / "built.yaml"
    built.write_text(passes(tmp_path, "kubectl", "kustomize", "."))
    check = (Path(sys.executable).with_name("kubernetes-validate"), "--strict")

    said = passes(tmp_path, *check, built)

    objects = list(yaml.safe_load_all(built.read_text()))
    assert said.count("passed for resource") == len(objects)
    named = {(each["kind"], each["metadata"]["name"]): each.get("spec") for each in objects}
    exposed = [name for (kind, name), spec in named.items() if kind == "Service" and "type" in spec]
    assert exposed == ["caddy"]
    callers = named["NetworkPolicy", "haproxy"]["ingress"][0]["from"]
    assert callers == [{"podSelector": {"matchLabels": {"app": "varnish"}}}]
    assert named["PodDisruptionBudget", "app"]["maxUnavailable"] == 1
    app = named["Deployment", "app"]["template"]["spec"]["containers"][0]
    assert app["image"] == "registry.example:5000/me/dallah:shop-RELEASE"
    assert all(("Secret", source["secretRef"]["name"]) in named for source in app["envFrom"])
    secrets = dotenv_values(tmp_path / "secrets/all.env").values()
    assert not any(secret in built.read_text() for secret in secrets)  # a Secret's are in base64
    passes(tmp_path, "sh", "-n", "release.sh")
    spoil(tmp_path / "manifests/app.yaml", "readOnlyRootFilesystem", "readOnlyRoot")
    assert run(tmp_path, *check, "manifests/app.yaml").returncode


def test_systemd_takes_every_unit(tmp_path):
    deploy("systemd", tmp_path, *EVERYTHING)
    units = sorted((tmp_path / "units").iterdir())

    def complaints():  # it only warns of a line that it does not understand
        done = run(tmp_path, "systemd-analyze", "verify", *units)
        return done.returncode or "dallah" in done.stdout + done.stderr

    assert len(units) == 15
    assert not complaints()
    for script in (*tmp_path.rglob("*.sh"), "dallah-cluster"):
        passes(tmp_path, "sh", "-n", script)
    spoil(units[0], "MemoryMax", "MemoryMost")
    assert complaints()


CHECKERS = {
    "haproxy/haproxy.cfg": ("haproxy", "-c", "-f"),
    "caddy/Caddyfile": ("caddy", "validate", "--adapter", "caddyfile", "--config"),
    "prometheus/prometheus.yml": ("promtool", "check", "config"),
    "varnish/default.vcl": ("varnishd", "-j", "none", "-C", "-f"),
}


@pytest.mark.parametrize("target", ["compose", "kubernetes", "systemd"])
@pytest.mark.parametrize("name", CHECKERS)
def test_each_program_takes_its_configuration(tmp_path, target, name):
    deploy(target, tmp_path, *EVERYTHING)
    file = tmp_path / "config" / name
    text = file.read_text().replace("__NAMESERVER__", "127.0.0.1")
    # Varnish looks its backend up as it compiles, and that name exists only in the cluster.
    file.write_text(text.replace("haproxy.dallah.svc.cluster.local", "127.0.0.1"))

    passes(tmp_path, *CHECKERS[name], file)

    file.write_text(f"{file.read_text()}\nno such {{\n")
    assert run(tmp_path, *CHECKERS[name], file).returncode
