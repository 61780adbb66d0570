from typing import NamedTuple

from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from dallah.shop.accounts.jobs import LOG_LIFE
from dallah.shop.accounts.models import ApiToken, LogEntry, User
from dallah.shop.text import localized, one_line
from dallah.web.backoffice.listing import page_of


class Line(NamedTuple):
    entry: LogEntry
    who: str
    action: str
    subject: str
    changes: list[list[str | None]]  # label, old, new


def log_page(request: HttpRequest) -> TemplateResponse:
    people = {user.email: user.label for user in User.objects.order_by("name", "email")}
    people |= {str(token): _token_name(str(token)) for token in ApiToken.objects.order_by("name")}
    actor = one_line(request.GET.get("actor", ""))
    entries = LogEntry.objects.filter(actor=actor) if actor else LogEntry.objects.all()
    page = page_of(request, entries.order_by("-pk"))
    lines = [
        Line(
            entry,
            who=people.get(entry.actor) or _token_name(entry.actor),
            action=localized(*entry.action),
            subject=localized(*entry.subject),
            changes=[[words and localized(*words) for words in each] for each in entry.changes],
        )
        for entry in page
    ]
    context = {"page": page, "lines": lines, "people": people, "actor": actor}
    return TemplateResponse(request, "backoffice/log/list.html", context | {"days": LOG_LIFE.days})


def _token_name(actor: str) -> str:
    return _("API token “%(name)s”") % {"name": actor.removeprefix("token:")}
