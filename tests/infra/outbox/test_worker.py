import threading
from datetime import timedelta
from queue import SimpleQueue

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from django_tasks import task

from dallah.infra.outbox import leases
from dallah.infra.outbox.models import Job
from dallah.infra.outbox.queries import with_due_jobs
from dallah.infra.outbox.threads import ThreadPool
from dallah.infra.outbox.worker import THREADS, Worker
from tests.support.live import wait_for

pytestmark = pytest.mark.usefixtures("shop")


@task()
def nothing():
    pass


def test_one_read_finds_the_queues_that_have_work(django_assert_num_queries):
    nothing.using(queue_name="long").enqueue()
    leases.run(*leases.take("long", 1))
    nothing.using(queue_name="downloads").enqueue()
    leases.take("downloads", 1)
    nothing.using(run_after=timezone.now() + timedelta(minutes=1)).enqueue()
    nothing.using(queue_name="compute").enqueue()
    nothing.using(queue_name="webhooks").enqueue()

    with django_assert_num_queries(1):
        assert with_due_jobs(list(THREADS)) == ["compute", "webhooks"]


def test_a_thread_takes_the_next_job_unless_busy_and_retires_when_idle():
    threads, ran_in, release = ThreadPool(), SimpleQueue(), threading.Event()

    def run(then=lambda: None):
        threads.start(lambda: (ran_in.put(threading.current_thread()), then()))
        return ran_in.get(timeout=20)

    first = run()
    wait_for(lambda: threads._idle)
    threads.retire()
    assert run(release.wait) is first
    second = run()
    assert second is not first

    release.set()
    wait_for(lambda: len(threads._idle) == 2)
    threads.retire(idle_seconds=0)
    wait_for(lambda: not first.is_alive() and not second.is_alive())


def test_a_worker_runs_more_jobs_than_it_has_threads_and_leaves_none_behind():
    jobs = [nothing.enqueue() for _ in range(3 * THREADS["default"])]
    before, worker = set(threading.enumerate()), Worker({})
    loop = threading.Thread(target=lambda: (worker.run(), connection.close()))
    loop.start()
    try:
        wait_for(lambda: Job.objects.filter(state="done", attempts=1).count() == len(jobs))
    finally:
        worker.stop()
        loop.join()

    wait_for(lambda: set(threading.enumerate()) <= before)


def test_jobs_that_end_together_are_recorded_together_and_before_the_worker_stops(monkeypatch):
    monkeypatch.setattr("dallah.infra.outbox.worker.GATHER_SECONDS", 20)
    for _ in range(THREADS["default"]):
        nothing.enqueue()
    worker = Worker({}, on_turn=lambda: worker.stop())

    worker.run()

    assert len(set(Job.objects.values_list("ended_at", flat=True))) == 1
    assert Job.objects.filter(state="done", attempts=1).count() == THREADS["default"]


def test_a_success_that_cannot_be_recorded_is_recorded_later_and_not_run_again(monkeypatch):
    nothing.enqueue()
    worker, finish, failures = Worker({}), leases.finish, [OperationalError("locked")]

    def finish_after_a_failure(jobs):
        if jobs and failures:
            raise failures.pop()
        if jobs:
            worker.stop()
        finish(jobs)

    monkeypatch.setattr(leases, "finish", finish_after_a_failure)
    worker.run()

    assert Job.objects.values_list("state", "attempts").get() == ("done", 1)
