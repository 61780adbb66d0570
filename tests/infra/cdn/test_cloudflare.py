import pytest
from django.utils import timezone

from dallah.infra.outbox.models import Job
from tests.support import build
from tests.support.cached_site import Site, purge_now
from tests.support.cloudflare import TOKEN, ZONE, Cloudflare


@pytest.fixture
def cloudflare(shop, configure):
    with Cloudflare() as simulator:
        configure(cloudflare_url=simulator.url, cdn_purge_url=f"cloudflare://{TOKEN}@{ZONE}")
        yield simulator


def run_later_jobs():
    Job.objects.filter(due_at__isnull=False).update(due_at=timezone.now())
    build.run_jobs()


def test_without_opting_in_no_cdn_is_told_to_keep_a_page(shop, configure):
    configure(cdn_url="https://cdn.example")

    headers = Site().http.get("/").headers
    purge_now("a")

    assert [name for name in headers if name.startswith(("surrogate", "cache-tag", "cloud"))] == []
    assert not Job.objects.exists()


def test_a_page_carries_its_tags_and_the_time_that_it_has_left(cloudflare):
    headers = Site().http.get("/").headers

    assert headers["Cache-Tag"] == "dallah-page,a,b"
    assert 0 < int(headers["Cloudflare-CDN-Cache-Control"].removeprefix("max-age=")) < 60


def test_a_render_that_raced_a_write_is_not_offered(cloudflare):
    site = Site()
    site.while_rendering = lambda: purge_now("a")

    assert "Cloudflare-CDN-Cache-Control" not in site.http.get("/").headers


def test_purges_go_out_together_from_a_job_and_once_more_later(cloudflare):
    purge_now("a")
    purge_now("b", "a")
    assert cloudflare.purged == []

    build.run_jobs()
    run_later_jobs()

    assert cloudflare.purged == [["a", "b"], ["a", "b"]]


@pytest.mark.parametrize("keys", [["*", "a"], [f"product:{n}" for n in range(31)]])
def test_many_keys_purge_every_page_but_no_picture(cloudflare, keys):
    purge_now(*keys)

    build.run_jobs()

    assert cloudflare.purged[0] == ["dallah-page"]


def test_a_purge_over_the_rate_limit_is_not_lost(cloudflare):
    cloudflare.is_limiting = True
    purge_now("a")
    build.run_jobs()
    assert "plan's limit" in Job.objects.get().error

    cloudflare.is_limiting = False
    run_later_jobs()

    assert cloudflare.purged[0] == ["a"]


def test_a_wrong_token_is_named_but_not_shown(cloudflare, configure, caplog):
    configure(cdn_purge_url=f"cloudflare://hunter2-old@{ZONE}")
    purge_now("a")

    build.run_jobs()

    assert "Cache Purge permission" in Job.objects.get().error
    assert "hunter2" not in Job.objects.get().error + caplog.text
