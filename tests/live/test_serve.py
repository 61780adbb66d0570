import json
import socket
import subprocess

import pytest

from tests.support.build import order_body
from tests.support.live import DALLAH, wait_for
from tests.support.together import together

pytestmark = pytest.mark.live


def test_the_demo_is_stocked_once_and_passes_the_audit(live):
    live.serve("--demo", "--workers", 1)
    products = live.http.get("/api/v1/products?limit=100").json()["items"]
    live.kill()
    orders = live.sql("SELECT count(*) FROM orders_order")

    live.serve("--demo", "--workers", 1)

    assert "adds nothing" in live.log
    assert len(products) == len(live.http.get("/api/v1/products?limit=100").json()["items"]) == 40
    assert live.sql("SELECT count(*) FROM orders_order") == orders
    assert live.http.get(products[0]["pictures"][0]).headers["Content-Type"] == "image/webp"
    assert json.loads(live.run("check", "--json").stdout)["ok"] is True
    assert live.mail() == []


def test_a_port_in_use_gets_one_sentence_even_when_another_shop_has_it(live):
    live.serve("--workers", 1, "--no-worker")

    second = live.run("serve", "--port", live.port, status=2)

    assert second.stderr == (
        f"Port {live.port} is in use; stop what is using it, or pick another with --port.\n"
    )


def test_it_listens_on_loopback_only(live):
    live.serve("--workers", 1, "--no-worker")

    with socket.socket() as other_address:
        assert other_address.connect_ex(("127.0.0.2", live.port)) != 0
    assert live.http.get("/ready").json() == {"status": "ok"}


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("DALLAH_SMTP_URL", "http://me:hunter2@mail", "DALLAH_SMTP_URL must be like smtp://"),
        ("DALLAH_DATABASE_URL", "postgresql://me:hunter2@127.0.0.1:1/x", "Cannot reach PostgreSQL"),
        ("DALLAH_DATA", "/proc/shop", "Cannot use /proc/shop as the data folder"),
    ],
)
def test_a_bad_setting_gets_one_sentence_without_its_password(live, name, value, said):
    done = live.run("serve", "--port", live.port, status=2, **{name: value})

    assert done.stderr.startswith(said)
    assert done.stderr.count("\n") == 1
    assert "hunter2" not in done.stderr + done.stdout


def test_commands_that_start_together_migrate_once(live):
    results = together(3, lambda n: live.run("token", "create", f"t{n}").stdout)

    assert [text[:7] for text in results] == ["dallah_"] * 3
    listed = json.loads(live.run("token", "list", "--json").stdout)["tokens"]
    assert [each["name"] for each in listed] == ["t0", "t1", "t2"]
    assert "exists" in live.run("token", "create", "t0", status=1).stderr
    live.run("token", "revoke", "t0")
    assert "No token" in live.run("token", "revoke", "t0", status=1).stderr


def test_a_separate_worker_does_the_jobs(live):
    live.import_csv("sku,name,price\nA,بن,50\n")
    live.serve("--workers", 1, "--no-worker")
    order = live.http.post("/api/v1/orders", json=order_body("A"), headers={"Idempotency-Key": "k"})
    assert live.mail() == []

    with subprocess.Popen([*DALLAH, "worker", "--quiet"], env=live.env, cwd=live.folder) as worker:
        try:
            [mail] = wait_for(live.mail)
        finally:
            worker.terminate()

    assert worker.returncode == 0
    assert live.url + order.json()["url"] in mail.get_body(("plain",)).get_content()
