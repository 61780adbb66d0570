from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone
from django_tasks import task

from dallah.infra.outbox import GiveUp, leases
from dallah.infra.outbox.models import Job, Schedule
from dallah.infra.outbox.worker import enqueue_due
from dallah.infra.pagecache.models import Purge
from dallah.shop.cart.models import Cart
from tests.support import build
from tests.support.together import together

pytestmark = pytest.mark.usefixtures("shop")


@task()
def attempt(outcome):
    if outcome == "fail":
        raise OSError("no route")
    if outcome == "hopeless":
        raise GiveUp("not a picture")


def make_due():
    Job.objects.filter(due_at__isnull=False).update(due_at=timezone.now())


def test_a_job_commits_or_rolls_back_with_its_transaction():
    with transaction.atomic():
        attempt.enqueue("lost")
        transaction.set_rollback(True)
    attempt.enqueue("kept")
    attempt.using(run_after=timezone.now() + timedelta(hours=1)).enqueue("later")

    build.run_jobs()

    assert list(Job.objects.order_by("pk").values_list("args", "state")) == [
        (["kept"], "done"),
        (["later"], "waiting"),
    ]


def test_a_failing_job_waits_longer_each_time_then_dies_and_can_be_retried():
    attempt.enqueue("fail")

    for number in range(1, leases.MAX_ATTEMPTS):
        before = timezone.now()
        leases.run(*leases.take("default", 1))
        delay = (Job.objects.get().due_at - before).total_seconds()
        assert delay >= min(2**number, 3600) / 2
        make_due()
    build.run_jobs()

    job = Job.objects.get()
    assert (job.state, job.attempts, job.error) == ("dead", 25, "OSError: no route")
    assert leases.retry_dead(Job.objects.all()) == 1
    assert [each.attempts for each in leases.take("default", 5)] == [1]


def test_delays_are_spread_within_their_bounds():
    delays = {leases.retry_delay(4).total_seconds() for _ in range(50)}

    assert len(delays) > 40
    assert 8 <= min(delays) <= max(delays) <= 16


def test_a_hopeless_job_dies_at_once():
    attempt.enqueue("hopeless")

    build.run_jobs()

    assert Job.objects.values_list("state", "attempts", "error").get() == (
        "dead",
        1,
        "not a picture",
    )


def test_a_lease_keeps_others_out_until_it_ends_and_then_its_holder_has_no_say():
    attempt.enqueue("fine")
    [first] = leases.take("default", 5)
    make_due()
    leases.renew([first])
    assert leases.take("default", 5) == []

    make_due()
    [second] = leases.take("default", 5)
    leases.run(first)
    assert Job.objects.get().state == "running"
    leases.run(second)

    assert Job.objects.values_list("state", "attempts").get() == ("done", 2)


def test_workers_never_take_the_same_job():
    for _ in range(12):
        attempt.enqueue("fine")

    taken = [job.pk for jobs in together(4, lambda _: leases.take("default", 3)) for job in jobs]

    assert sorted(taken) == sorted(Job.objects.values_list("pk", flat=True))


def test_a_scheduled_job_is_enqueued_once_by_many_workers_and_again_when_due():
    hourly = {"dallah.infra.outbox.jobs.prune_jobs": timedelta(hours=1)}

    assert set(together(4, lambda _: enqueue_due(hourly))) <= {0, 1}
    assert Job.objects.count() == 1
    Schedule.objects.update(due_at=timezone.now())
    together(4, lambda _: enqueue_due(hourly))

    assert Job.objects.count() == 2


def test_recurring_jobs_that_are_due_together_can_be_spread_out_most_frequent_first():
    due = settings.SCHEDULED_JOBS

    counts = [enqueue_due(due, 2) for _ in due]

    assert (max(counts), counts[-1], sum(counts)) == (2, 0, len(due))
    intervals = [due[task] for task in Job.objects.order_by("pk").values_list("task", flat=True)]
    assert intervals == sorted(due.values())


def test_the_schedule_prunes_what_is_old_and_keeps_the_rest():
    now = timezone.now()
    for name, at in (("old", now - timedelta(days=40)), ("new", now + timedelta(minutes=1))):
        Cart.objects.create(token=name, updated_at=at)
        Session.objects.create(session_key=name, expire_date=at)
        Purge.objects.create(keys=name, created_at=at)
        Job.objects.create(task=name, queue="kept", state="done", ended_at=at)
    Job.objects.create(task="dead", queue="kept", state="dead", ended_at=now - timedelta(days=40))

    enqueue_due(settings.SCHEDULED_JOBS)
    build.run_jobs()

    assert (Cart.objects.get().pk, Session.objects.get().pk, Purge.objects.get().keys) == (
        "new",
    ) * 3
    assert sorted(Job.objects.filter(queue="kept").values_list("task", flat=True)) == [
        "dead",
        "new",
    ]
    assert set(Job.objects.exclude(queue="kept").values_list("state", flat=True)) == {"done"}
