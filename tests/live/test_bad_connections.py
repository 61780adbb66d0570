"""Phones lose their signal in the middle of requests."""

import socket
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest

from tests.support import shopping

pytestmark = pytest.mark.live


def test_a_checkout_cut_short_orders_nothing_and_stalled_ones_hold_nobody_up(live):
    live.import_csv("sku,name,price\nA,بن,50\n")
    live.serve("--workers", 1, "--no-worker")
    shopping.add(live.http, live.http.get("/api/v1/products").json()["items"][0]["id"])
    form = shopping.filled(live.http.get("/checkout"), line1="King Fahd Road 1234")
    body = urlencode(form).encode()
    head = (
        f"POST /checkout HTTP/1.1\r\nHost: shop\r\nCookie: cart={live.http.cookies['cart']}\r\n"
        "Content-Type: application/x-www-form-urlencoded\r\n"
    )
    cut_short = f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body[:-9]

    with ExitStack() as stack:
        lines = [
            stack.enter_context(socket.create_connection(("127.0.0.1", live.port), timeout=40))
            for _ in range(7)
        ]
        for line in lines:
            line.sendall(cut_short)
        assert live.http.get("/health").status_code == 200
    live.process.terminate()  # it finishes whatever it makes of them before it exits
    live.process.wait(40)
    live.serve("--workers", 1, "--no-worker")

    assert live.sql("SELECT count(*) FROM orders_order") == [(0,)]
    live.http.post("/checkout", data=form)
    assert live.sql("SELECT line1 FROM orders_order") == [("King Fahd Road 1234",)]
