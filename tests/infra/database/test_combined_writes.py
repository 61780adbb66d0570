from datetime import datetime
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.translation import gettext_lazy

from dallah.infra.database.combined_writes import combine_writes, execute_or_defer, insert_or_defer
from dallah.infra.outbox.models import Job, Schedule

pytestmark = pytest.mark.usefixtures("shop")

AWKWARD = ["100% \\ \"قهوة\" '%s'", None, {"n": 2**60}]


def write(now):
    """Return how many statements the four writes took."""
    Schedule.objects.create(task="old", due_at=now)
    with transaction.atomic(), CaptureQueriesContext(connection) as sent, combine_writes():
        insert_or_defer([Job(task="first", queue="default", args=AWKWARD, due_at=now)])
        insert_or_defer([Schedule(task=AWKWARD[0], due_at=now)])
        insert_or_defer([Job(task="second", queue="default")])
        insert_or_defer([])
        execute_or_defer("DELETE FROM outbox_schedule WHERE task = %s", ["old"])
    jobs = Job.objects.order_by("pk").values_list("task", "args", "due_at")
    assert list(jobs) == [("first", AWKWARD, now), ("second", [], None)]
    assert Schedule.objects.values_list("task", "due_at").get() == (AWKWARD[0], now)
    return len(sent)


def test_postgresql_gets_one_statement_that_stores_what_four_would():
    assert write(timezone.now()) == (1 if connection.vendor == "postgresql" else 4)


def test_values_that_are_not_plain_are_stored_as_the_orm_would_store_them():
    when = datetime(2026, 3, 1, 0, 30, 0, 7, ZoneInfo("Asia/Riyadh"))
    values = {"task": gettext_lazy("Total"), "state": Job.State.DEAD, "lease": uuid4()}
    values |= {"created_at": when, "args": [0.1, 1e300, (1, "\u2028")], "kwargs": {1: True}}
    Job.objects.create(**values)

    with transaction.atomic(), combine_writes():
        insert_or_defer([Job(**values)])

    by_the_orm, combined = (row[1:] for row in Job.objects.order_by("pk").values_list())
    assert combined == by_the_orm


def test_a_server_that_may_have_citus_gets_each_write_alone():
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET citus.shard_count = 32")
        connection._configure_connection(connection.connection)

    try:
        assert write(timezone.now()) == 4
    finally:
        if connection.vendor == "postgresql":
            connection.connection.close()  # so that the pool does not lend it again
            connection.close()


def test_an_error_discards_the_writes_and_later_ones_run_at_once():
    with pytest.raises(LookupError), transaction.atomic(), combine_writes():  # noqa: PT012
        insert_or_defer([Job(task="lost", queue="default")])
        raise LookupError

    insert_or_defer([kept := Job(task="kept", queue="default")])

    assert Job.objects.values_list("pk", "task").get() == (kept.pk, "kept")
