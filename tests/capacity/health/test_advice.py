import pytest

from dallah.capacity.health.advice import advise
from dallah.capacity.health.history import FILE, History, add_minute, read_history
from dallah.capacity.health.measures import Period, Query, Setup

SLOW = [0] * 11 + [100, 0, 0, 0]
IN_SQL = {"request_seconds": 9, "query_seconds": 8}
PG = Setup(parts=("postgresql",))


def day(count=20, **values):
    return [Period(at=60 * n, latency=SLOW, **values) for n in range(count)]


@pytest.mark.parametrize(
    ("history", "step"),
    [
        (History(minutes=day(9, cpu=1)), "none"),
        (History(minutes=day(cpu=0.2)), "none"),
        (History(minutes=day(cpu=1)), "bigger_server"),
        (History(minutes=day(cpu=1), since=1100), "none"),
        (History(minutes=day(cpu=1), queries=[Query("q", "/", 30, 9, 1)]), "mend_query"),
        (History(Setup(cpus=32), minutes=day(cpu=1)), "postgresql"),
        (History(Setup(cpus=32, parts=PG.parts), minutes=day(cpu=1)), "shared_cache"),
        (History(minutes=day(write_waits=9)), "postgresql"),
        (History(PG, minutes=day(**IN_SQL)), "bigger_database"),
        (History(PG, minutes=day(pool_waits=9, request_seconds=9)), "pgbouncer"),
        (History(minutes=day(outbox_age=99, jobs_done=99)), "workers"),
        (History(minutes=day(outbox_age=99)), "none"),
    ],
)
def test_the_cheapest_step_that_is_due(history, step):
    advised = advise(history).step

    assert advised.code == step
    assert bool(advised.price) == (step != "none")


def test_a_minute_is_written_once_and_kept_for_a_day(tmp_path):
    (tmp_path / FILE).parent.mkdir()
    written = [add_minute(tmp_path, Period(at=at, errors=1), PG) for at in (0, 60, 60, 90_000)]

    history = read_history(tmp_path, 90_000, days=7)
    assert written == [True, True, False, True]
    assert [each.at for each in history.minutes] == [90_000]
    assert [each.errors for each in history.hours] == [2, 1]
