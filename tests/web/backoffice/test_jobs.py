from django.utils import timezone

from dallah.infra.outbox.models import Job
from tests.web.backoffice.browsing import press


def job(state, **fields):
    now, task = timezone.now(), "dallah.shop.orders.jobs.mail_buyer"
    return Job.objects.create(task=task, state=state, due_at=now, ended_at=now, **fields)


def test_dead_and_failing_jobs_are_listed_by_a_human_name(owner):
    job("dead", error="<refused>")
    job("waiting", attempts=2)
    job("waiting")
    job("done", attempts=2)

    text = owner.get("/admin/jobs/").text

    assert text.count("Emailing a customer about their order") == 2
    assert "&lt;refused&gt;" in text


def test_retrying_one_job_and_then_all(owner):
    first, second = job("dead"), job("dead")

    press(owner, f"/admin/jobs/{first.pk}/retry/")
    assert list(Job.objects.filter(state="dead")) == [second]
    press(owner, "/admin/jobs/retry/")

    assert list(Job.objects.values_list("state", flat=True)) == ["waiting", "waiting"]
