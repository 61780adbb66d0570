"""What was short in one minute. A busy server whose shoppers do not wait is short of nothing."""

from dallah.capacity.health.latency import count_over
from dallah.capacity.health.measures import Period

LEAST_REQUESTS = 20  # in a minute, for it to say anything
SLOW_SECONDS = 0.5
SLOW_SHARE = 0.05
FULL_CPU, FULL_MEMORY = 0.85, 0.92
DATABASE_SHARE = 0.6
LEAST_WAITS = 5
LATE_JOB_SECONDS = 60


def is_slow(minute: Period) -> bool:
    # Of those that missed the cache, or its hits would hide a checkout that crawls.
    slow, uncached = count_over(minute.latency, SLOW_SECONDS), minute.requests - minute.hits
    return minute.requests >= LEAST_REQUESTS and slow >= max(uncached * SLOW_SHARE, 3)


def lacks_cpu(minute: Period) -> bool:
    return (minute.cpu or 0) >= FULL_CPU and is_slow(minute)


def lacks_memory(minute: Period) -> bool:
    return (minute.memory or 0) >= FULL_MEMORY and minute.requests >= LEAST_REQUESTS


def writers_queue(minute: Period) -> bool:
    return minute.write_waits >= LEAST_WAITS and not lacks_cpu(minute)


def waits_for_queries(minute: Period) -> bool:
    in_sql = minute.query_seconds >= minute.request_seconds * DATABASE_SHARE
    return in_sql and is_slow(minute) and not lacks_cpu(minute)


def waits_for_connections(minute: Period) -> bool:
    # Where most requests fail, the database is down, and no pool would help.
    explained = lacks_cpu(minute) or waits_for_queries(minute)
    return (
        minute.pool_waits >= LEAST_WAITS and minute.errors * 2 < minute.requests and not explained
    )


def jobs_lag(minute: Period) -> bool:
    """With none done, the worker is stopped or stuck. That is an alert's news, and no step."""
    return (minute.outbox_age or 0) >= LATE_JOB_SECONDS and minute.jobs_done >= LEAST_REQUESTS
