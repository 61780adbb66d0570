import shutil

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dallah.infra.alerts.channels import recipients
from dallah.infra.backups.status import status
from dallah.infra.mail import mail_is_sent
from dallah.infra.settings import settings
from dallah.web.alerting import audience
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.server.jobs import send_test_alert
from dallah.web.backoffice.server.notices import ago, server_notices


def overview(request: StaffRequest) -> TemplateResponse:
    disk = shutil.disk_usage(settings().data)
    context = {
        "title": _("Server health"),
        "server": server_notices(),
        "upload_age": ago(status().last_uploaded_at),
        "disk": {"free": _size(disk.free), "size": _size(disk.total)},
        "recipients": recipients(audience()),
        "has_webhook": bool(settings().alert_webhook_url),
        "can_send": bool(settings().alert_webhook_url) or mail_is_sent(),
        "has_heartbeat": bool(settings().heartbeat_url),
    }
    return TemplateResponse(request, "backoffice/server/overview.html", context)


@require_POST
def trial(request: StaffRequest) -> HttpResponse:
    send_test_alert.enqueue()
    messages.success(request, _("A test alert is on its way. If it fails, “Jobs” will say why."))
    return redirect("admin:server")


def _size(size: int) -> str:
    if size < 2**30:
        return _("%(size)s MB") % {"size": size // 2**20}
    return _("%(size)s GB") % {"size": f"{size / 2**30:.1f}"}
