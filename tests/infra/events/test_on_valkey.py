import pytest

from dallah.infra.events.broker import NotTaken
from dallah.infra.events.models import Unsent
from dallah.infra.events.storing import store_events

pytestmark = [pytest.mark.live, pytest.mark.parametrize("bench", ["stream"], indirect=True)]


def test_the_stream_is_named_and_bounded_by_the_address(bench):
    relay = bench.new_relay(f"{bench.server.url}?stream=mine&maxlen=1000")
    store_events("product.updated", [{"id": n} for n in range(1500)])

    while relay.send_batch():
        pass

    assert 1000 <= bench.server.ask("XLEN", "mine") <= 1100
    [(_, last)] = bench.server.ask("XREVRANGE", "mine", "+", "-", "COUNT", 1)
    assert (list(last), last[b"type"]) == ([b"id", b"type", b"event"], b"product.updated")
    assert b'"subject":"1499"' in last[b"event"]


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("CONFIG SET maxmemory-policy allkeys-lru", "evicts keys"),
        ("CONFIG SET maxmemory 1", "maxmemory"),
        ("SET dallah:events taken", "WRONGTYPE"),
    ],
)
def test_events_wait_for_a_server_that_would_not_keep_them(bench, command, why):
    bench.server.ask(*command.split())
    store_events("order.placed", [{"id": 1, "name": "Private"}])

    with pytest.raises(NotTaken, match=why) as refusal:
        bench.relay.send_batch()

    assert "Private" not in str(refusal.value)
    assert Unsent.objects.count() == 1


def test_one_with_no_log_on_disk_is_warned_of_once(bench, caplog):
    bench.server.ask("CONFIG", "SET", "appendonly", "no")

    for number in (1, 2):
        store_events("product.updated", [{"id": number}])
        assert len(bench.relay_all()) == 1

    assert caplog.text.count("appendonly yes") == 1
