"""The list, edit and delete views that the areas subclass.

A subclass names its model, form and template, and calls a use case. These views add the locking
and the messages, ask before anything destructive, and handle a record that has been deleted.
`forms/editing.py` merges concurrent edits, and `web/submissions` absorbs repeated ones.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from typing import Any, Generic

from django.contrib import messages
from django.core.paginator import Page
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views import View
from django_stubs_ext import StrOrPromise

from dallah.infra.database.locks import lock
from dallah.shop.refusal import Refusal
from dallah.shop.store.editing import STORE_LOCK
from dallah.shop.store.models import Store, current_store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import form_page, submitted
from dallah.web.backoffice.forms.editing import ModelForm, Record, digest
from dallah.web.backoffice.listing import page_of, search_of


class _NotConfirmed(Exception):
    """Rolls back a save whose consequences the user has not seen."""


@contextmanager
def exclusive_edit() -> Iterator[Store]:
    """Open a transaction during which no other edit, and no checkout, runs."""
    with transaction.atomic():
        lock(STORE_LOCK)
        yield current_store()


class ListView(View, Generic[Record]):
    """Lists records a page at a time, the newest first. Its template extends `list.html`."""

    request: StaffRequest
    model: type[Record]
    template_name: str
    title: StrOrPromise
    page: Page[Record]  # set before `get_rows` and `get_context` are called

    def get_queryset(self, search: str) -> QuerySet[Record]:
        return self.model._default_manager.order_by("-pk")

    def get_page(self, search: str) -> Page[Record]:
        """Override this instead of `get_queryset` for a list that searches through an index."""
        return page_of(self.request, self.get_queryset(search))

    def get_row(self, record: Record) -> object:
        """Return what the template gets as `row`."""
        return record

    def get_rows(self) -> list[object]:
        return [self.get_row(record) for record in self.page]

    def get_context(self) -> dict[str, Any]:
        return {}

    def get(self, request: HttpRequest, **key: object) -> HttpResponse:
        search = search_of(request)
        self.page = self.get_page(search)
        context = {"title": self.title, "page": self.page, "search": search}
        return TemplateResponse(
            request, self.template_name, {**context, "rows": self.get_rows(), **self.get_context()}
        )


class RecordView(View, Generic[Record]):
    """What editing and deleting share. The route's one parameter is the primary key."""

    request: StaffRequest
    model: type[Record]
    filters: dict[str, object] = {}  # which of the model's rows the page may reach
    success_route = ""  # where to go afterwards; empty for the same page
    # Held from reading the record until the use case returns. It yields the current settings.
    lock: Callable[..., AbstractContextManager[Store]] = staticmethod(exclusive_edit)

    def get_object(self) -> Record:
        return get_object_or_404(self.model, pk=next(iter(self.kwargs.values())), **self.filters)

    def get_name(self, record: Record) -> str:
        return str(getattr(record, "label", record))


class EditView(RecordView[Record]):
    """Adds a record or, if the route has a key, edits one. Its template extends `edit.html`."""

    form_class: type[ModelForm[Record]]
    template_name: str
    title: StrOrPromise = ""  # of the page that adds a record; the others bear the record's name
    delete_route = ""

    def save(self, form: Any) -> None:
        """Call the use case, usually with `form.instance`. A `Refusal` is shown on the form."""
        raise NotImplementedError

    def get_initial_object(self) -> Record:
        """Return the record for a route without a key."""
        return self.model()

    def get_consequences(self, record: Record, form: Any) -> list[str]:
        """Return a sentence for each thing that saving would destroy. The user must confirm."""
        return []

    def get_context(self, record: Record) -> dict[str, Any]:
        return {}

    def get_object(self) -> Record:
        return super().get_object() if self.kwargs else self.get_initial_object()

    def get_form(self, record: Record, **bound: Any) -> ModelForm[Record]:
        return self.form_class(self.request.store, instance=copy(record), **bound)

    def get_form_again(self, record: Record, validated: Any) -> ModelForm[Record]:
        """Return the form for the second pass, which holds the lock."""
        return self.get_form(record, data=validated.data)

    def saved(self, form: Any) -> HttpResponse:
        """Report the success, after the commit."""
        messages.success(self.request, self.get_success_message(form.instance))
        return redirect(self.get_success_url(form))

    def get_success_message(self, record: Record) -> str:
        return _("“%(name)s” has been saved.") % {"name": self.get_name(record)}

    def get_success_url(self, form: Any) -> str:
        return reverse(self.success_route) if self.success_route else self.request.path

    def get(self, request: HttpRequest, **key: object) -> HttpResponse:
        record = self.get_object()
        return self._render(record, self.get_form(record))

    def post(self, request: HttpRequest, **key: object) -> HttpResponse:
        bound = submitted(request)
        try:
            record = self.get_object()
            form = self.get_form(record, **bound)
            if not form.is_valid():  # this pass stores uploads, which is too slow for the lock
                return self._render(record, form)
            with self.lock() as self.request.store:
                record = self.get_object()
                form = self.get_form_again(record, form)
                if not form.is_valid():
                    return self._render(record, form)
                consequences = self.get_consequences(record, form)
                self.save(form)  # first, so that nobody is asked to confirm what would be refused
                if consequences and request.POST.get("warned") != digest(consequences):
                    raise _NotConfirmed
        except _NotConfirmed:
            return self._render(record, form, **_warning(consequences))
        except Refusal as refusal:
            form.refuse(refusal)
            return self._render(record, form)
        except Http404:
            if "shown" not in request.POST:
                raise
            return self._render_deleted(bound)
        return self.saved(form)

    def _render(self, record: Record, form: ModelForm[Record], **more: object) -> HttpResponse:
        is_stored = bool(self.kwargs and record.pk)
        title = self.get_name(record) if is_stored else self.title
        context: dict[str, Any] = {"record": record, "title": title}
        if is_stored and self.delete_route:
            context["delete_url"] = reverse(self.delete_route, args=[record.pk])
        context |= self.get_context(record) | more
        return form_page(self.request, self.template_name, form, **context)

    def _render_deleted(self, bound: dict[str, Any]) -> HttpResponse:
        record = self.get_initial_object()
        form = self.get_form(record, **bound)
        message = _(
            "Someone deleted this while you were editing, so nothing was saved. "
            "What you typed is below, in case you want to copy it."
        )
        form.add_error(None, message)
        response = self._render(record, form)
        response.status_code = 404
        return response


class SingletonEditView(EditView[Record]):
    """Edits settings that are kept in a table of one row, which may not have been saved yet."""

    def get_initial_object(self) -> Record:
        return self.model._default_manager.first() or self.model()

    def get_success_message(self, record: Record) -> str:
        return _("The settings have been saved.")


class DeleteView(RecordView[Record]):
    """Says what deleting a record will do, and deletes it once the user has confirmed that."""

    edit_route = ""  # where declining leads, if not to `success_route`
    consequence: StrOrPromise

    def delete_record(self, record: Record) -> str | None:
        """Call the use case. Return a message if the usual one would not be true."""
        raise NotImplementedError

    def get_consequences(self, record: Record) -> list[str]:
        return [str(self.consequence)]

    def get_success_url(self) -> str:
        return reverse(self.success_route)

    def get(self, request: HttpRequest, **key: object) -> HttpResponse:
        record = self.get_object()
        back = (
            reverse(self.edit_route, kwargs=self.kwargs)
            if self.edit_route
            else reverse(self.success_route)
        )
        context = {"name": self.get_name(record), "back": back}
        context |= _warning(self.get_consequences(record))
        return TemplateResponse(request, "backoffice/confirm_delete.html", context)

    def post(self, request: HttpRequest, **key: object) -> HttpResponse:
        try:
            with self.lock():
                record = self.get_object()
                if request.POST.get("warned") not in (None, digest(self.get_consequences(record))):
                    changed = _("What deleting this will do has changed. Read it again.")
                    messages.error(request, changed)
                    return self.get(request)
                deleted = _("“%(name)s” has been deleted.") % {"name": self.get_name(record)}
                message = self.delete_record(record) or deleted
        except Http404:
            messages.info(request, _("Someone has already deleted this."))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, message)
        return redirect(self.get_success_url())


def _warning(consequences: list[str]) -> dict[str, Any]:
    """The page sends the digest back, which proves that these very sentences were shown."""
    return {"consequences": consequences, "warned": digest(consequences)}
