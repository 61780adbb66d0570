from collections.abc import Iterator

from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from dallah.infra.mail.sending import mail_is_configured
from dallah.shop.accounts.roles import Right
from dallah.shop.follow_up.report import (
    Recovered,
    most_awaited,
    recent_reminders,
    recovered,
    sent_reminders,
)
from dallah.shop.messaging.kinds import KINDS
from dallah.shop.money import format_money
from dallah.shop.store.models import Store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.exports.base import Export, dated_name
from dallah.web.backoffice.exports.views import send_or_prepare
from dallah.web.backoffice.settings.forms import StoreForm
from dallah.web.backoffice.settings.views import SettingsEdit
from dallah.web.responses.bare_page import HTML

MOST_IN_A_REQUEST = 2000  # reminders, whose buyers' orders are each looked up


class ReminderSettingsForm(StoreForm):
    class Meta(StoreForm.Meta):
        fields = ["stock_alerts_enabled", "checkout_reminders_enabled"]
        help_texts = {
            "stock_alerts_enabled": _("A shopper leaves an email or a mobile, for one message."),
            "checkout_reminders_enabled": _(
                "Once, after an hour, and only if the buyer ticked the box for offers."
            ),
        }


class ReminderSettings(SettingsEdit):
    form_class = ReminderSettingsForm
    template_name = "backoffice/edit.html"
    title = _("Reminder settings")
    success_route = "admin:reminders"


class RecoveredTable(Export):
    """The page's figures, for a shop that has sent too many reminders for a request."""

    title = _("What reminders recovered")
    needs = Right.SEE_REPORTS
    is_urgent = is_inline = True
    content_type = HTML

    def __init__(self, request: StaffRequest) -> None:
        super().__init__(request)
        self.name = dated_name("reminders", "html")

    def is_small(self) -> bool:
        return not recent_reminders()[MOST_IN_A_REQUEST:].exists()

    def count(self) -> int:
        return sent_reminders().count()

    def start(self) -> Iterator[bytes]:
        store = self.request.store
        context = {"store": store, "title": self.title, "now": timezone.now()}
        context |= {"rows": _rows(recovered(self.advance), store)}
        yield render_to_string("backoffice/reminders/prepared.html", context).encode()


@require_safe
def report(request: StaffRequest) -> HttpResponseBase:
    store, table = request.store, RecoveredTable(request)
    is_small = table.is_small()
    if "prepare" in request.GET and not is_small:
        return send_or_prepare(table)
    context = {
        "title": _("Reminders"),
        "is_on": store.stock_alerts_enabled or store.checkout_reminders_enabled,
        "can_send": store.sends_messages or mail_is_configured(),
        "rows": _rows(recovered(), store) if is_small else [],
        "awaited": most_awaited(),
    }
    return TemplateResponse(request, "backoffice/reminders/report.html", context)


def _rows(figures: dict[str, Recovered], store: Store) -> list[object]:
    return [
        (KINDS[kind].label, each, format_money(each.value, store.currency))
        for kind, each in figures.items()
    ]
