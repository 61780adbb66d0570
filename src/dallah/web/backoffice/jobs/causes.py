"""Explains to the merchant, in one sentence, why a job failed and what to do."""

from collections.abc import Sequence

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from dallah.infra.mail.failures import MAIL_JOB, cause_of_job
from dallah.infra.outbox.models import Job
from dallah.shop.catalog.models import Product, ProductPicture
from dallah.shop.pictures.models import Picture
from dallah.shop.pictures.progress import PICTURE_TASKS
from dallah.shop.pictures.validation import explain_problem
from dallah.web.backoffice.mail.outcomes import explain_mail_failure

_DISK_FULL = _("The server's disk is full. Ask whoever runs the server to free some space.")
_DATABASE = _("The shop's database did not answer. If this goes on, tell whoever runs the server.")
_GATEWAY = _("The payment gateway did not do what was asked. Check its keys in “Payment methods”.")
_NO_ANSWER = _("Another service did not answer. If this goes on, tell whoever runs the server.")
_OURS = _("The shop met a fault. Send the error below to whoever runs the server.")

# A job's error starts with the name of its exception's class.
_BY_CLASS = {
    "OperationalError": _DATABASE,
    "InterfaceError": _DATABASE,
    "FilesUnavailable": _("The shop cannot reach its stored files. Tell whoever runs the server."),
    "GatewayError": _GATEWAY,
    "Declined": _GATEWAY,
    "NoAnswer": _("The payment gateway did not answer. If this goes on, contact its support."),
    "Unreachable": _NO_ANSWER,
    "TimeoutError": _NO_ANSWER,
    "ConnectionRefusedError": _NO_ANSWER,
}
_BY_TASK = {
    "send_test_alert": _("The alert did not get out. Send a test message from “Sending email”."),
    "back_up_if_due": _("No backup was made. Send the error below to whoever runs the server."),
    "purge_cdn": _("Shoppers may see old prices for a few minutes. Tell whoever runs the server."),
}
_BY_TASK["repeat_cdn_purge"] = _BY_TASK["purge_cdn"]


def explain_failures(jobs: Sequence[Job]) -> list[StrOrPromise]:
    """Return a sentence for each job, in the same order."""
    picture_ids = _picture_ids(jobs)
    troubled = Picture.objects.filter(pk__in=picture_ids.values()).exclude(problem="")
    problems = dict(troubled.values_list("pk", "problem"))
    return [_explain(job, problems.get(picture_ids.get(job.pk, 0), "")) for job in jobs]


def find_products(jobs: Sequence[Job]) -> dict[int, Product]:
    """Return, by the job's id, the first product that shows each picture job's picture."""
    picture_ids = _picture_ids(jobs)
    shown = ProductPicture.objects.filter(picture=OuterRef("pk")).order_by("pk")
    pictures = Picture.objects.filter(pk__in=picture_ids.values())
    first = pictures.annotate(product_id=Subquery(shown.values("product_id")[:1]))
    product_ids = dict(first.values_list("pk", "product_id"))
    products = Product.objects.only("name", "name_en").in_bulk(set(product_ids.values()) - {None})
    return {
        job_id: products[product_id]
        for job_id, picture_id in picture_ids.items()
        if (product_id := product_ids.get(picture_id)) in products
    }


def _picture_ids(jobs: Sequence[Job]) -> dict[int, int]:
    return {job.pk: job.args[0] for job in jobs if job.task in PICTURE_TASKS}


def _explain(job: Job, picture_problem: str) -> StrOrPromise:
    if "No space left on device" in job.error or "disk is full" in job.error:
        return _DISK_FULL
    if picture_problem:
        return explain_problem(picture_problem)
    if MAIL_JOB in job.task and (cause := cause_of_job(job.error)):
        return explain_mail_failure(cause)
    by_task = _BY_TASK.get(job.task.rpartition(".")[2], _OURS)
    return _BY_CLASS.get(job.error.partition(":")[0], by_task)
