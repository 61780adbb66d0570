import time

import pytest

from dallah.infra.rate_limit import RateLimit, RateLimited

SECOND = 10**9


def test_a_burst_is_allowed_and_comes_back_evenly(shop, monkeypatch, django_assert_num_queries):
    limit, now = RateLimit("test", 3, seconds=60), time.time_ns()
    monkeypatch.setattr(time, "time_ns", lambda: now)

    with django_assert_num_queries(0):
        for _ in range(3):
            limit.hit("a")
    with pytest.raises(RateLimited) as refusal:
        limit.hit("a")

    assert refusal.value.retry_after == 20
    now += 20 * SECOND
    limit.hit("a")
    now -= 3600 * SECOND  # a clock set back must not lock anyone out for the difference
    with pytest.raises(RateLimited) as refusal:
        limit.hit("a")
    assert refusal.value.retry_after == 20
