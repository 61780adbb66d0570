import json
import time
from itertools import count

import pytest

from benchmarks.traffic.arrivals import Ask, Generator
from tests.support.build import order_body
from tests.support.live import wait_for
from tests.support.together import together


def get(kind, path, port):
    return Ask(kind, f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n".encode())


def order(key):
    body = json.dumps(order_body("A"))
    head = f"Host: shop\r\nIdempotency-Key: {key}\r\nContent-Length: {len(body)}"
    return Ask("order", f"POST /api/v1/orders HTTP/1.1\r\n{head}\r\n\r\n{body}".encode(), 201)


@pytest.mark.parametrize(
    "workers", [pytest.param(1, marks=pytest.mark.live), pytest.param(2, marks=pytest.mark.slow)]
)
def test_a_flood_of_searches_is_shed_while_pages_and_orders_go_on(live, workers):
    live.import_csv("sku,name,price\n" + "".join(f"A{n or ''},bean {n},50\n" for n in range(30)))
    live.serve("--workers", workers, "--no-worker", DALLAH_RATE_LIMITS="off")
    wait_for(lambda: all(live.http.get("/").headers["X-Cache"] == "HIT" for _ in range(20)))
    generator, sent = Generator(live.port, patience=120), count()

    def search():
        """Each reply brings another, so the queue stays long on any machine."""
        return get("search", f"/search?q=bean&max={100 + next(sent)}", live.port)

    def plan():
        began = time.monotonic()
        shed = answered = since = 0
        yield from ((0, search()) for _ in range(400 * workers))
        while since < 5 and (now := time.monotonic() - began) < 90:
            fresh = generator.replies[answered:]
            answered += len(fresh)
            shed += sum(each.outcome == "shed" for each in fresh)
            yield from ((now, search()) for each in fresh if each.kind == "search")
            if shed:
                since += 1
                yield now, order(since)
            if fresh:
                yield now, get("cached", "/", live.port)
            yield now + 0.05, get("health", "/health", live.port)

    replies = generator.run(plan())

    seen = {(each.kind, each.outcome) for each in replies}
    assert seen == {
        *(("search", "served"), ("search", "shed")),
        *(("cached", "hit"), ("health", "served"), ("order", "served")),
    }
    assert 1 <= live.log.count("Overloaded") <= workers
    assert "Service Unavailable" not in live.log

    def crowd(number):
        return live.http.get(f"/search?q=bean&min={next(sent)}").status_code

    wait_for(lambda: together(30, crowd) == [200] * 30, what="the shop to recover")
