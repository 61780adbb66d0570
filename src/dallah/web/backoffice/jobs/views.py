from typing import Any

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from dallah.infra.outbox.models import Job
from dallah.shop.maintenance import retry_failed_jobs
from dallah.web.backoffice.jobs.causes import explain_failures, find_products
from dallah.web.backoffice.jobs.names import name_of
from dallah.web.backoffice.views import ListView


class JobList(ListView[Job]):
    template_name = "backoffice/jobs/list.html"
    title = gettext_lazy("Jobs")

    def get_queryset(self, search: str) -> QuerySet[Job]:
        failing = Q(state=Job.State.DEAD) | Q(state=Job.State.WAITING, attempts__gt=0)
        # "dead" sorts before "waiting", and those are the ones that need a person.
        return Job.objects.filter(failing).order_by("state", "-pk")

    def get_rows(self) -> list[object]:
        jobs = list(self.page)
        products = find_products(jobs)
        return [
            {"job": job, "name": name_of(job.task), "cause": cause, "product": products.get(job.pk)}
            for job, cause in zip(jobs, explain_failures(jobs), strict=True)
        ]

    def get_context(self) -> dict[str, Any]:
        return {"any_dead": Job.objects.filter(state=Job.State.DEAD).exists()}


@require_POST
def retry(request: HttpRequest, job_id: int | None = None) -> HttpResponse:
    """Retry one dead job, or all of them."""
    if retry_failed_jobs(Job.objects.all() if job_id is None else Job.objects.filter(pk=job_id)):
        messages.success(request, _("Trying again now. Whatever fails will come back here."))
    return redirect("admin:jobs")
