from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dallah.infra.telemetry import examination
from dallah.web.backoffice.area import StaffRequest


def overview(request: StaffRequest) -> TemplateResponse:
    # Imported late, with the doctor's rules: an idle shop has no use for them.
    from dallah.web.backoffice.health.report import report

    context = {"title": _("Health and speed"), **report(request.GET.get("tab", ""))}
    return TemplateResponse(request, "backoffice/health/overview.html", context)


@require_POST
def examine(request: StaffRequest) -> HttpResponse:
    examination.start()
    messages.success(request, _("The server is being examined. Reload this page in ten seconds."))
    return redirect("admin:health")
