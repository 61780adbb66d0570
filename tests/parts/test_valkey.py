"""What only the shared store does. `tests/infra/pagecache` holds both stores to the rest."""

import os
import random
import threading
import time

import pytest
from django.db import connection

from dallah.infra.network import shared_cache as client
from dallah.infra.pagecache import middleware
from dallah.infra.pagecache.models import Purge
from dallah.infra.pagecache.purge_log import PurgeLogFollower
from dallah.infra.pagecache.valkey_store import ValkeyStore
from dallah.infra.rate_limit import RateLimit, RateLimited
from dallah.shop.checkout import order_limits
from dallah.shop.orders.models import Order
from tests.support import build
from tests.support.cached_site import Site, purge_now
from tests.support.live import wait_for
from tests.support.together import together
from tests.support.valkey import valkey_for_shop

pytestmark = pytest.mark.live


@pytest.fixture
def valkey(shop, configure, tmp_path):
    with valkey_for_shop(tmp_path, configure) as server:
        yield server


@pytest.fixture
def elsewhere(valkey, monkeypatch):
    """Makes a site with its own connections and breaker, as on another machine."""
    made = []

    def site(**options):
        made.append(client.SharedCache(valkey.url))
        with monkeypatch.context() as patch:
            patch.setattr(middleware, "page_store", lambda **_: ValkeyStore(made[-1]))
            return Site(**options)

    yield site
    for each in made:
        each.close()


def until_back():
    def answers():
        try:
            return client.shared_cache().call("PING")
        except client.CacheUnavailable:
            return False

    wait_for(answers)


def test_instances_share_pages_and_the_very_next_request_sees_a_purge(valkey, elsewhere):
    here, there = Site(), elsewhere()
    outcomes = [here.outcome(), there.outcome()]

    purge_now("a")

    assert [*outcomes, there.outcome(), here.outcome()] == ["MISS", "HIT", "MISS", "HIT"]


def test_another_release_shares_purges_but_no_pages(valkey, elsewhere):
    old, new = Site(), elsewhere(edition="new")
    outcomes = [old.outcome(), new.outcome(), new.outcome()]

    purge_now("a")

    assert [*outcomes, new.outcome()] == ["MISS", "MISS", "HIT", "MISS"]


def test_one_render_for_all_instances(valkey, elsewhere):
    sites = [elsewhere() for _ in range(3)]
    for site in sites:
        site.while_rendering = lambda: time.sleep(0.1)

    assert sorted(together(12, lambda n: sites[n % 3].outcome())) == ["HIT"] * 11 + ["MISS"]


def test_an_instance_that_freezes_while_rendering_loses_its_turn(valkey, elsewhere):
    stuck, thawed = elsewhere(), threading.Event()
    stuck.while_rendering = thawed.wait
    thread = threading.Thread(target=stuck.outcome)
    thread.start()
    wait_for(lambda: stuck.seen)

    outcome = Site().outcome()

    thawed.set()
    thread.join()
    assert outcome == "MISS"


def test_evicted_versions_are_a_miss(valkey):
    site = Site()
    site.outcome()
    purge_now("a")

    assert valkey.ask("DEL", *valkey.ask("KEYS", "*versions")) == 1

    assert [site.outcome(), site.outcome()] == ["MISS", "HIT"]


def test_no_page_is_stale_under_real_eviction(valkey, elsewhere):
    valkey.ask("CONFIG", "SET", "maxmemory", valkey.ask("INFO")["used_memory"] + 700_000)
    sites, choose = [Site(capacity=200_000), elsewhere(capacity=200_000)], random.Random(1)
    filler = os.urandom(10_000)

    for edit in range(20):
        for site in sites:
            site.body = b"%d " % edit + filler
        purge_now("a")
        for _ in range(30):
            page = choose.choice(sites).http.get(f"/?q={int(choose.expovariate(0.02))}")
            assert page.content.startswith(b"%d " % edit)

    assert valkey.ask("INFO")["evicted_keys"] > 0


@pytest.mark.parametrize("remembers_the_page", [True, False])
def test_a_restart_from_an_old_snapshot_brings_no_page_back(valkey, elsewhere, remembers_the_page):
    site = Site()
    site.outcome()
    valkey.ask("SAVE")
    purge_now("a")

    valkey.kill()
    valkey.start()

    assert valkey.ask("KEYS", "*page*")
    asked = site if remembers_the_page else elsewhere()
    assert [asked.outcome(), asked.outcome()] == ["MISS", "HIT"]


def test_while_it_is_dead_pages_are_cached_and_purged_here(valkey, caplog):
    site = Site()
    site.outcome()

    valkey.kill()
    outcomes = [site.outcome(), site.outcome()]
    purge_now("a")

    assert [*outcomes, site.outcome()] == ["MISS", "HIT", "MISS"]
    assert caplog.text.count("Valkey failed") == 1
    assert "secret" not in caplog.text


def test_a_purge_that_it_missed_is_sent_before_any_page_is_believed(valkey, elsewhere, caplog):
    here, there = Site(), elsewhere()
    here.outcome()
    with valkey.frozen():
        here.outcome("/?q=opens-the-breaker")
        purge_now("a")
    until_back()
    assert there.outcome() == "HIT"  # so Valkey really did miss it

    here.outcome("/?q=anything")

    assert there.outcome() == "MISS"
    assert "Valkey is back" in caplog.text


def test_a_frozen_server_is_not_asked_by_every_request(valkey):
    site = Site()
    site.outcome()
    valkey.ask("CONFIG", "RESETSTAT")

    with valkey.frozen():
        outcomes = [site.outcome() for _ in range(30)]

    assert outcomes[-1] == "HIT"
    assert valkey.ask("INFO")["total_connections_received"] < 10


def test_a_writer_that_crashed_is_made_up_for_by_any_instance(valkey, elsewhere):
    there = elsewhere()
    there.outcome()
    Purge.objects.create(keys="a")
    Purge.objects.bulk_create(Purge(keys="other") for _ in range(600))

    PurgeLogFollower().catch_up()  # one that starts only now

    assert there.outcome() == "MISS"


def test_a_full_server_that_evicts_nothing_is_passed_over(valkey):
    site = Site()
    site.outcome()
    valkey.ask("CONFIG", "SET", "maxmemory-policy", "noeviction", "maxmemory", "1")

    purge_now("a")

    assert site.outcome() == "MISS"


def test_instances_share_an_allowance(valkey, monkeypatch):
    limit = RateLimit("test", 3, seconds=60)
    monkeypatch.setattr(RateLimit, "_hit_here", lambda *_: None)  # each hit on another machine
    for _ in range(3):
        limit.hit("a")
    limit.hit("b")

    with pytest.raises(RateLimited) as refusal:
        limit.hit("a")

    assert 10 < refusal.value.retry_after <= 20


def test_orders_share_an_allowance_and_no_transaction_waits_for_it(valkey, shop, monkeypatch):
    monkeypatch.setattr(order_limits, "ORDERS_BY_ADDRESS", RateLimit("test", 2, seconds=600))
    monkeypatch.setattr(RateLimit, "_hit_here", lambda *_: None)  # each hit on another machine
    build.product(sku="A")
    inside, run = [], client.SharedCache.run

    def watched(*arguments):
        inside.append(connection.in_atomic_block)
        return run(*arguments)

    monkeypatch.setattr(client.SharedCache, "run", watched)
    for _ in range(2):
        build.order(("A", 1))

    with pytest.raises(RateLimited):
        build.order(("A", 1))

    assert (Order.objects.count(), set(inside)) == (2, {False})


@pytest.mark.parametrize("fault", [lambda v: v.ask("FLUSHALL"), lambda v: v.kill()])
def test_an_allowance_outlasts_the_server(valkey, fault):
    limit = RateLimit("test", 3, seconds=60)
    for _ in range(3):
        limit.hit("a")

    fault(valkey)

    with pytest.raises(RateLimited):
        limit.hit("a")
