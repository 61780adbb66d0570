"""Logging a page's POST, with no help from its view.

A POST has succeeded if it added a success message, which then is the entry's wording.
"""

from collections.abc import Mapping

from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.http.response import HttpResponseBase
from django.urls import Resolver404, resolve, reverse

from dallah.shop.accounts.log import Subject, Words, in_both, record
from dallah.shop.accounts.roles import Right
from dallah.web.backoffice.area import Area, Open, Page, StaffRequest
from dallah.web.backoffice.forms.base import collecting_forms
from dallah.web.backoffice.log.form_changes import form_changes
from dallah.web.change_log.watch import Watch
from dallah.web.change_log.wording import both_ways

# Text typed on any other page may be about a buyer, so it is named and not copied.
_ABOUT_THE_SHOP = {Right.EDIT_CATALOG, Right.CHANGE_SETTINGS, Right.MANAGE_STAFF}


def run_logged(
    page: Page, request: StaffRequest, parts: Mapping[str, object], area: Area | None
) -> HttpResponseBase:
    if request.method != "POST" or page.needs is Open.TO_ANYONE:
        return page.view(request, **parts)
    actor, watch, earlier = request.user, Watch(parts, request.store), len(_messages(request))
    with collecting_forms() as forms:
        response = page.view(request, **parts)
    said = _messages(request)[earlier:]
    done = [each for each in said if each.level == messages.SUCCESS]
    if not done or response.status_code >= 400:
        return response
    subject, changes = watch.outcome(_parameters_of(response.get("Location", "")))
    told = {change.label for change in changes}
    for form in forms:
        typed = form_changes(form, copy_text=page.needs in _ABOUT_THE_SHOP)
        changes += [change for change in typed if change.label not in told]
    sentences = [both_ways(str(each.message), subject) for each in done]
    action = Words(*(" ".join(texts) for texts in zip(*sentences, strict=True)))
    record(actor, action, subject or _area_subject(area), changes)
    return response


def _area_subject(area: Area | None) -> Subject | None:
    if area is None or (menu := area.menu) is None:
        return None
    return Subject(in_both(lambda: menu.label), reverse(f"admin:{area.pages[0].name}"))


def _messages(request: StaffRequest) -> list[Message]:
    storage = messages.get_messages(request)
    waiting = list(storage)
    storage.used = False  # type: ignore[union-attr]  # they are still to be shown
    return waiting


def _parameters_of(location: str) -> Mapping[str, object]:
    try:
        return resolve(location.partition("?")[0]).kwargs
    except Resolver404:
        return {}
