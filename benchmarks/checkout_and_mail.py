"""Is checkout any slower while the mail server is down or hanging?

python -m benchmarks.checkout_and_mail
"""

import socket
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

from tests.support.live import LiveShop
from tests.support.ports import free_port
from tests.support.smtp import Mailbox

ROUNDS = 5  # the states take turns, so that a busy moment does not fall on one of them
ORDERS_A_ROUND = 30
ORDER = {
    "lines": [{"sku": "A", "quantity": 1}],
    "payment": "cod",
    "customer": {"name": "عميل تجريبي", "phone": "0501234567", "email": "buyer@example.com"},
    "address": {"country": "SA", "city": "الرياض", "line1": "شارع الاختبار 1"},
}


def start_shop(stack: ExitStack, smtp_port: int) -> LiveShop:
    shop = LiveShop(Path(stack.enter_context(tempfile.TemporaryDirectory())), "")
    stack.callback(shop.kill)
    shop.import_csv("sku,name,price,stock\nA,بن,50,100000\n")
    smtp = f"smtp://127.0.0.1:{smtp_port}"
    shop.serve("--workers", 1, DALLAH_RATE_LIMITS="off", DALLAH_SMTP_URL=smtp)
    return shop


def seconds_to_order(shop: LiveShop) -> float:
    started = time.perf_counter()
    headers = {"Idempotency-Key": uuid4().hex}
    shop.http.post("/api/v1/orders", json=ORDER, headers=headers).raise_for_status()
    return time.perf_counter() - started


def main() -> None:
    with ExitStack() as stack:
        stack.enter_context(Mailbox(working := free_port()))
        silent = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        ports = {"working": working, "down": free_port(), "hanging": silent.getsockname()[1]}
        shops = {state: start_shop(stack, port) for state, port in ports.items()}
        times: dict[str, list[float]] = {state: [] for state in shops}
        for _ in range(ROUNDS):
            for state, shop in shops.items():
                times[state] += [seconds_to_order(shop) for _ in range(ORDERS_A_ROUND)]
                time.sleep(1)  # for its worker to catch up
    usual = statistics.median(times["working"])
    for state, taken in times.items():
        median = statistics.median(taken)
        print(f"{state:<8} {median * 1000:5.1f} ms  {median / usual:.2f}×")


if __name__ == "__main__":
    main()
