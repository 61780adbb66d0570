"""One behaviour, whichever store is behind the cache."""

import gzip
import threading

import pytest
from django.db import transaction

from dallah.infra.pagecache.models import Purge
from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.purge_log import PurgeLogFollower
from tests.support.cached_site import CACHEABLE, Site, purge_now
from tests.support.together import together
from tests.support.valkey import valkey_for_shop


@pytest.fixture(autouse=True, params=["server", pytest.param("valkey", marks=pytest.mark.live)])
def _store(request, shop, configure, tmp_path):
    if request.param == "valkey":
        with valkey_for_shop(tmp_path, configure):
            yield
    else:
        yield


@pytest.fixture
def site(_store):
    return Site()


def test_only_a_pages_own_keys_purge_it(site):
    outcomes = [site.outcome(), site.outcome()]
    for key in ("other", "b", "*"):
        purge_now(key)
        outcomes.append(site.outcome())

    assert outcomes == ["MISS", "HIT", "HIT", "MISS", "MISS"]


def test_a_render_that_raced_a_write_is_not_kept(site):
    site.while_rendering = lambda: purge_now("a")
    site.outcome()
    site.while_rendering = lambda: None

    assert [site.outcome(), site.outcome()] == ["MISS", "HIT"]


def test_a_write_that_rolls_back_purges_nothing(site):
    site.outcome()

    with transaction.atomic():
        purge(["a"])
        assert site.outcome() == "HIT"
        transaction.set_rollback(True)

    assert (site.outcome(), Purge.objects.count()) == ("HIT", 0)


def test_the_log_makes_up_for_a_lost_purge_once_even_out_of_order(site):
    follower = PurgeLogFollower()
    purge_now("a")
    newest = Purge.objects.get().pk
    site.outcome()
    Purge.objects.create(pk=newest + 2, keys="other")
    follower.catch_up()
    assert site.outcome() == "HIT"

    Purge.objects.create(pk=newest + 1, keys="a")  # its transaction committed late
    follower.catch_up()
    assert site.outcome() == "MISS"
    PurgeLogFollower().catch_up()  # another process of the same server

    assert site.outcome() == "HIT"


def test_tracking_parameters_and_cookies_make_no_entry_and_never_reach_the_page(site):
    site.http.get("/?utm_source=x&q=1&gclid=2", headers={"Cookie": "a=b", "Authorization": "c"})

    assert [site.outcome("/?q=1"), site.outcome("/?fbclid=3&q=1")] == ["HIT", "HIT"]
    assert site.outcome("/?q=2") == "MISS"
    assert site.seen[0]["QUERY_STRING"] == "q=1"
    assert not {"HTTP_COOKIE", "HTTP_AUTHORIZATION"} & site.seen[0].keys()


@pytest.mark.parametrize(
    ("path", "headers"),
    [("/mine", CACHEABLE), ("/", []), ("/", [*CACHEABLE, ("Set-Cookie", "a=b")])],
)
def test_personal_replies_are_never_stored(site, path, headers):
    site.headers = headers

    assert [site.outcome(path), site.outcome(path), len(site.seen)] == [None, None, 2]


def test_etags_compression_and_head(site):
    head = site.http.head("/", headers={"Accept-Encoding": "identity"})
    plain = site.http.get("/", headers={"Accept-Encoding": "gzip;q=0"})
    with site.http.stream("GET", "/", headers={"Accept-Encoding": "br, gzip"}) as packed:
        raw = b"".join(packed.iter_raw())
    again = site.http.get("/", headers={"If-None-Match": plain.headers["ETag"]})

    assert (head.content, head.headers["Content-Length"]) == (b"", "1000")
    assert "Content-Encoding" not in plain.headers
    assert gzip.decompress(raw) == plain.content == b"page " * 200
    assert (again.status_code, again.content, len(site.seen)) == (304, b"", 1)


def test_memory_is_bounded_and_keeps_what_is_used(shop):
    site = Site(capacity=20_000)

    for number in range(50):
        site.outcome("/")
        site.outcome(f"/?q={number}")

    assert 15_000 < site.cache.memory.used <= 20_000
    assert len(site.seen) == 51


@pytest.mark.parametrize("is_sole_process", [False, True])
def test_many_misses_cause_one_render(shop, is_sole_process):
    site = Site(is_sole_process=is_sole_process)
    site.while_rendering = lambda: threading.Event().wait(0.1)

    assert sorted(together(12, lambda _: site.outcome())) == ["HIT"] * 11 + ["MISS"]
    assert len(site.seen) == 1


def test_processes_share_a_page(site):
    assert [site.outcome(), Site().outcome()] == ["MISS", "HIT"]


def test_a_page_expires(site):
    site.headers = [("Surrogate-Key", "a"), ("Surrogate-Control", "max-age=0")]

    assert [site.outcome(), site.outcome(), Site().outcome()] == ["MISS"] * 3


def test_hosts_have_their_own_pages_unless_the_shop_has_one_address(configure):
    def outcomes():
        site = Site()
        return [site.http.get(f"http://{host}/").headers["X-Cache"] for host in "ab"]

    assert outcomes() == ["MISS", "MISS"]
    configure(public_url="http://shop.example")
    assert outcomes() == ["MISS", "HIT"]


def test_the_plain_page_is_kept_only_once_a_client_wants_it(site):
    site.outcome()
    gzipped_alone = site.cache.memory.used

    replies = [site.http.get("/", headers={"Accept-Encoding": "identity"}) for _ in range(2)]

    assert [(each.content, "Content-Encoding" in each.headers) for each in replies] == [
        (site.body, False)
    ] * 2
    assert site.cache.memory.used == gzipped_alone + len(site.body)
