"""The files for pgBackRest and for two regions, and the real programs' opinion of them."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from dallah.capacity.errors import UsageError
from dallah.cluster.local.programs import postgresql_program
from dallah.cluster.parts.region import CATALOG
from dallah.web import public_pages
from tests.cluster.test_deploy_checked import passes, run, spoil
from tests.support.deploying import contents, deploy

ADDRESSES = ("--set", "home-address=10.8.0.1", "--set", "standby-address=10.8.0.2")
NAME = ("--domain", "shop.example.com")
BOTH = (*NAME, *ADDRESSES, "--with", "garage", "valkey", "region", "pgbackrest")


@pytest.fixture
def regions(open_tmp):
    home, standby = open_tmp / "home", open_tmp / "standby"
    deploy("systemd", home, "--set", "synchronous=on", *BOTH)
    shutil.copytree(home, standby)
    deploy("systemd", standby, *NAME, "--set", "region=standby")
    return home, standby


def test_a_shop_that_chose_neither_has_nothing_of_them(tmp_path):
    deploy("systemd", tmp_path, *NAME, "--with", "all")

    assert not re.search(r"(?i)backrest|archive_mode|region\.sh", str(contents(tmp_path)))


def test_the_standby_is_home_with_its_secrets_and_another_part_to_play(regions):
    home, standby = map(contents, regions)

    assert home["secrets/all.env"] == standby["secrets/all.env"]
    assert "synchronous_standby_names" in home["config/postgresql/postgresql.conf"]
    assert "synchronous_standby_names" not in standby["config/postgresql/postgresql.conf"]
    assert re.findall("bind (.*):", home["config/link/haproxy.cfg"]) == ["10.8.0.1"] * 3
    assert re.findall("bind (.*):", standby["config/link/haproxy.cfg"]) == ["10.8.0.2", "127.0.0.1"]
    assert "127.0.0.1:15443" in standby["config/caddy/Caddyfile"]
    assert "@10.8.0.1:15441/" in standby["secrets/copier.env"]
    secrets = [line.partition("=")[2] for line in home["secrets/all.env"].split()]
    readable = [text for n, text in (*home.items(), *standby.items()) if n.startswith("config/")]
    assert not any(secret in text for secret in secrets for text in readable)


@pytest.mark.parametrize(
    ("target", "flags", "said"),
    [
        ("compose", (), "use systemd"),
        ("systemd", ("--set", "home-address=8.8.8.8"), "on a private, encrypted link"),
        ("systemd", ("--set", "home-address=10.8.0.2"), "give each its own"),
        ("systemd", ("--set", "region=third"), "must be home or standby"),
        ("systemd", ("--set", "keep-days=0"), "from 1 to 365"),
        ("systemd", ("varnish",), "no purge would reach"),
    ],
)
def test_a_bad_choice_writes_nothing(tmp_path, target, flags, said):
    with pytest.raises(UsageError, match=said):
        deploy(target, tmp_path, *BOTH, *flags)

    assert not contents(tmp_path)


def test_a_standby_answers_for_itself_just_the_pages_that_are_the_same_for_everyone():
    paths = [f"{start}{page}" for start in ("/", "/en/") for page in public_pages._STOREFRONT]
    paths += [f"/api/v1/{page}" for page in (*public_pages._API, "orders", "staff/products")]
    paths += ["/cart", "/en/checkout", "/admin/products/", "/orders/x", "/account", "/pages"]

    for path in (*paths, *(f"{path}x" for path in paths)):
        assert bool(re.match(CATALOG, path)) == (public_pages.parameters_of(path) is not None), path


@pytest.mark.live
def test_each_program_takes_a_regions_files(regions):
    for folder in regions:
        said = run(folder, "systemd-analyze", "verify", *(folder / "units").iterdir())
        assert (said.returncode, "dallah" in said.stdout + said.stderr) == (0, False)
        for script in folder.rglob("*.sh"):
            passes(folder, "sh", "-n", script)
        passes(folder, "haproxy", "-c", "-f", "config/link/haproxy.cfg")
        ask = (postgresql_program("postgres"), "-C", "archive_mode", "-D", "config/postgresql")
        assert passes(folder, *ask) == "on\n"
        spoil(folder / "config/postgresql/postgresql.conf", "archive_timeout", "archive_time")
        assert run(folder, *ask).returncode


@pytest.mark.slow
def test_containers_get_an_image_with_pgbackrest_and_a_way_to_the_side_instance(tmp_path):
    compose, cluster = tmp_path / "compose", tmp_path / "cluster"
    deploy("compose", compose, "--with", "pgbackrest")
    deploy("kubernetes", cluster, "--with", "pgbackrest")

    read = json.loads(passes(compose, "docker-compose", "config", "--format", "json"))
    (cluster / "built.yaml").write_text(built := passes(cluster, "kubectl", "kustomize", "."))

    assert read["services"]["postgresql"]["build"]["target"] == "postgresql"
    assert "ports" not in read["services"]["postgresql"]
    assert re.search(r"AS postgresql\nRUN .* pgbackrest", (compose / "Dockerfile").read_text())
    passes(cluster, Path(sys.executable).with_name("kubernetes-validate"), "--strict", "built.yaml")
    assert built.count("port: 5439") == 2  # its service, and its network policy
