import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import pytest

from dallah.web.server.supervising import DRAIN_SECONDS
from tests.support.build import order_body
from tests.support.live import wait_for
from tests.support.ports import free_port
from tests.support.smtp import Mailbox

pytestmark = pytest.mark.live


def place(live, key):
    body = order_body("A", email=f"{key}@example.com")
    return live.http.post("/api/v1/orders", json=body, headers={"Idempotency-Key": key})


def test_acknowledged_orders_survive_kill_9_of_everything(live, request):
    live.import_csv("sku,name,price,stock\nA,بن,50,100000\n")
    live.serve("--workers", 2, DALLAH_RATE_LIMITS="off")
    acknowledged, cut_off = {}, []

    def keep_ordering(buyer):
        for number in range(2000):
            key = f"b{buyer}-{number}"
            try:
                acknowledged[key] = place(live, key).raise_for_status().json()["id"]
            except httpx.TransportError:
                return cut_off.append(key)
        return None

    buyers = [threading.Thread(target=keep_ordering, args=[n]) for n in range(6)]
    for buyer in buyers:
        buyer.start()
    wait_for(lambda: len(acknowledged) >= 40 and live.mail())
    live.kill()
    for buyer in buyers:
        buyer.join()
    if postgres := request.config.postgres:
        postgres.crash()
        postgres.start()
    live.serve("--workers", 2, DALLAH_RATE_LIMITS="off")

    assert len(cut_off) == 6
    staff = live.staff_headers()
    for order_id in acknowledged.values():
        assert live.http.get(f"/api/v1/staff/orders/{order_id}", headers=staff).status_code == 200
    for key in cut_off:  # sent again, each takes effect once, whether or not it had committed
        assert place(live, key).status_code == 201
    buyers = sorted(f"{key}@example.com" for key in [*acknowledged, *cut_off])
    wait_for(lambda: sorted(mail["To"] for mail in live.mail()) == buyers, 90, "every mail")
    stock = live.http.get("/api/v1/staff/variants/A", headers=staff).json()["stock"]
    assert stock == 100000 - len(buyers)
    live.run("check")


@pytest.mark.parametrize("fault", ["down", "hanging"])
@pytest.mark.slow
def test_checkout_does_not_wait_for_smtp_and_the_mail_arrives_later(live, fault):
    port = free_port()
    live.import_csv("sku,name,price\nA,بن,50\n")
    live.serve("--workers", 1, DALLAH_SMTP_URL=f"smtp://127.0.0.1:{port}")

    if fault == "down":
        assert [place(live, key).status_code for key in "ab"] == [201, 201]
        wait_for(lambda: "ConnectionRefusedError" in live.log)
    else:
        with socket.create_server(("127.0.0.1", port)) as silent:
            silent.settimeout(30)
            assert place(live, "a").status_code == 201
            with silent.accept()[0] as held:
                assert place(live, "b").status_code == 201
                held.setblocking(False)
                with pytest.raises(BlockingIOError):  # the first mail is still waiting for it
                    held.recv(1)
                wait_for(lambda: "timed out" in live.log)

    with Mailbox(port) as mailbox:
        wait_for(lambda: len(mailbox.messages) == 2, 60, "the mail")
    assert sorted(mail["To"] for mail in mailbox.messages) == ["a@example.com", "b@example.com"]


def test_sigterm_finishes_the_request_and_the_job_under_way(live):
    live.import_csv("sku,name,price\nA,بن,50\n")
    with socket.create_server(("127.0.0.1", 0)) as slow_smtp:
        slow_smtp.settimeout(30)
        live.serve("--workers", 1, DALLAH_SMTP_URL=f"smtp://127.0.0.1:{slow_smtp.getsockname()[1]}")
        place(live, "a")
        mail_line = slow_smtp.accept()[0]
    half_sent, go_on, replies = threading.Event(), threading.Event(), []
    body = httpx.Request("POST", live.url, json=order_body("A", email="")).read()

    def halting_body():
        yield body[:10]
        half_sent.set()
        go_on.wait()
        yield body[10:]

    headers = {"Idempotency-Key": "b", "Content-Length": str(len(body))}
    buyer = threading.Thread(
        target=lambda: replies.append(
            live.http.post("/api/v1/orders", content=halting_body(), headers=headers)
        )
    )
    buyer.start()
    half_sent.wait()
    live.http.get("/health")  # accepted after the order, so that one is being read

    live.process.terminate()
    wait_for(lambda: refuses_connections(live))
    go_on.set()
    buyer.join()
    with mail_line, mail_line.makefile("rwb", buffering=0) as talk:
        talk.write(b"220 late\r\n")
        for line in talk:
            if line.lower().startswith((b"ehlo", b"mail ", b"rcpt ")) or line == b".\r\n":
                talk.write(b"250 ok\r\n")
            elif line.lower() in (b"data\r\n", b"quit\r\n"):
                talk.write(b"354 go on\r\n" if line.lower() == b"data\r\n" else b"221 bye\r\n")

    assert replies[0].status_code == 201
    assert live.process.wait(30) == 0
    assert live.sql("SELECT state FROM outbox_job WHERE task LIKE '%mail_buyer'") == [("done",)]
    assert not group(live)


def test_nothing_is_left_running_when_only_the_main_process_is_killed(live):
    live.serve("--workers", 2)
    wait_for(lambda: live.sql("SELECT count(*) FROM outbox_schedule") != [(0,)])

    live.process.kill()
    live.process.wait()

    wait_for(lambda: not group(live), what="the other processes to exit")
    assert refuses_connections(live)


def test_a_killed_web_process_or_worker_is_replaced(live):
    live.import_csv("sku,name,price\nA,بن,50\n")
    live.serve("--workers", 1)
    children = wait_for(lambda: len(found := group(live) - {live.process.pid}) == 2 and found)

    for child in children:
        os.kill(child, signal.SIGKILL)

    wait_for(lambda: len(group(live) - children) == 3 and not refuses_connections(live))
    assert place(live, "a").status_code == 201
    assert [mail["To"] for mail in wait_for(live.mail)] == ["a@example.com"]


def test_the_log_tells_a_web_process_from_the_job_worker(live):
    live.staff_headers()
    live.serve("--workers", 2)

    for child in wait_for(lambda: len(found := group(live) - {live.process.pid}) == 3 and found):
        os.kill(child, signal.SIGKILL)

    wait_for(lambda: "The job worker exited (-9)" in live.log)
    assert "ERROR Web process 2 exited; starting it again." in live.log
    assert "worker-" not in live.log


def refuses_connections(live):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", live.port)) != 0


def group(live):
    """The living processes of the server's process group."""
    found = set()
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, process_group = stat.read_text().rpartition(")")[2].split()[:3]
        except OSError:
            continue
        if int(process_group) == live.process.pid and state != "Z":
            found.add(int(stat.parent.name))
    return found


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGHUP])
def test_ctrl_c_or_a_closed_terminal_stops_everything_quietly(live, sign):
    live.serve("--workers", 1)

    os.killpg(live.process.pid, sign)

    assert live.process.wait(40) == 0
    assert not group(live)
    assert "Traceback" not in live.log


# Each presses Ctrl-C at a moment when Granian would lose the signal.
PRESS_CTRL_C = """
import os, time, granian.server.mp as server
def pressing(function):
    def pressed(*arguments, **options):
        os.killpg(0, 2)
        time.sleep(0.2)
        return function(*arguments, **options)
    return pressed
{0} = pressing({0})
from dallah.cli.main import main
main()
"""


@pytest.mark.parametrize(
    ("moment", "workers"),
    [
        ("server.MPServer._spawn_workers", 2),
        ("server._new_cbscheduler", 1),
        pytest.param("server.MPServer._spawn_workers", 1, marks=pytest.mark.slow),
        pytest.param("server._new_cbscheduler", 2, marks=pytest.mark.slow),
    ],
)
def test_ctrl_c_during_the_start_is_not_lost(live, moment, workers):
    live.staff_headers()
    command = [sys.executable, "-c", PRESS_CTRL_C.format(moment), "serve"]
    options = ["--port", str(live.port), "--workers", str(workers)]
    live.process = subprocess.Popen([*command, *options], env=live.env, start_new_session=True)

    assert live.process.wait(DRAIN_SECONDS - 1) == 0
    assert not group(live)


def test_a_connection_that_a_browser_opened_in_advance_does_not_delay_a_stop(live):
    live.staff_headers()
    live.serve("--workers", 1)

    with socket.create_connection(("127.0.0.1", live.port)):
        live.http.get("/health")
        live.process.terminate()

        assert live.process.wait(DRAIN_SECONDS - 5) == 0


def test_beside_one_web_process_the_main_process_keeps_none_of_the_shops_code(live):
    live.staff_headers()
    live.serve("--workers", 1, "--no-worker")
    (web,) = live.children()

    main_maps, web_maps = (Path(f"/proc/{n}/maps").read_text() for n in (live.process.pid, web))

    assert ("pydantic" in main_maps, "pydantic" in web_maps) == (False, True)
    assert "PIL" not in web_maps
    assert live.http.get("/api/v1/products").status_code == 200
    assert "dallah\0serve\0--port" in Path(f"/proc/{live.process.pid}/cmdline").read_text()


@pytest.mark.slow
def test_a_shop_whose_web_process_dies_again_at_once_stops_and_says_so(live):
    live.serve("--workers", 1, "--no-worker")

    os.kill(*live.children(), signal.SIGKILL)
    wait_for(lambda: live.log.count("Ctrl-C") == 2)
    os.kill(*live.children(), signal.SIGKILL)

    assert live.process.wait(30) == 1
    assert "ERROR The web process exited (-9) again, so the shop stops." in live.log
