"""The form that all others extend."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

from django import forms
from django.forms.renderers import DjangoTemplates
from django.http import HttpRequest, QueryDict
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from dallah.infra.rate_limit import RateLimited
from dallah.shop.refusal import Refusal
from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.fields import MoneyField

# Django's own wording is vaguer, and some of it has no Arabic.
ERROR_MESSAGES = {
    "required": _("Fill in this field."),
    "max_length": _("Shorten this to %(limit_value)s characters."),
    "null_characters_not_allowed": _("This text has a hidden character. Type it again."),
    "invalid_choice": _("Choose from the list."),
}
MOST_ERROR_LINKS = 10


class _BoundField(forms.BoundField):
    def build_widget_attrs(self, attrs: Any, widget: forms.Widget | None = None) -> Any:
        """A browser scrolls to the first field with `autofocus`, even without JavaScript."""
        attrs = super().build_widget_attrs(attrs, widget)
        return {**attrs, "autofocus": True} if attrs.get("aria-invalid") else attrs


class _Renderer(DjangoTemplates):
    field_template_name = "backoffice/parts/field.html"
    bound_field_class = _BoundField


class Form(forms.Form):
    """In a template, `{{ form.NAME.as_field_group }}` is a field with label, help and errors."""

    default_renderer = _Renderer()

    def __init__(self, store: Store, data: QueryDict | None = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.store = store
        self.retry_after = 0  # in seconds, if a rate limit refused the form
        for name, field in self.fields.items():
            field.error_messages = {**field.error_messages, **ERROR_MESSAGES}
            if name.endswith("_en"):
                field.widget.attrs |= {"dir": "ltr", "lang": "en"}
            if isinstance(field, MoneyField):
                field.currency = store.currency

    def set_choices(self, name: str, choices: Sequence[tuple[object, object]]) -> None:
        cast(forms.ChoiceField, self.fields[name]).choices = choices

    def error_links(self) -> list[tuple[str, str]]:
        """Return the id and the name of each of the first fields that have errors."""
        links = [
            (
                field.id_for_label or f"{field.auto_id}_error",
                f"{field.label} ({part})" if part else str(field.label),
            )
            for part, form in [("", self), *self.subforms_in_error()]
            for field in form.visible_fields()
            if field.errors
        ]
        return links[:MOST_ERROR_LINKS]

    def subforms_in_error(self) -> Iterable[tuple[str, "Form"]]:
        """Return the forms within this one that have errors, each with the name of its part."""
        return ()

    @contextmanager
    def showing_refusals(self) -> Iterator[None]:
        """Turn a use case's refusal, or a rate limit's, into an error on this form."""
        try:
            yield
        except Refusal as refusal:
            self.refuse(refusal)
        except RateLimited as limited:
            self.retry_after, minutes = limited.retry_after, math.ceil(limited.retry_after / 60)
            message = ngettext(
                "Too many attempts. Try again in %(minutes)s minute.",
                "Too many attempts. Try again in %(minutes)s minutes.",
                minutes,
            )
            self.add_error(None, message % {"minutes": minutes})

    def refuse(self, refusal: Refusal) -> None:
        """Show a use case's refusal beside the field that it names, or else above the form."""
        self.add_error(refusal.field if refusal.field in self.fields else None, str(refusal))


def submitted(request: HttpRequest) -> dict[str, Any]:
    """What binds a form on a POST, even an empty one: `MyForm(store, **submitted(request))`."""
    return {"data": request.POST.copy(), "files": request.FILES} if request.method == "POST" else {}


def form_page(request: HttpRequest, template: str, form: Form, **more: object) -> TemplateResponse:
    context = {"form": form, **more}
    if form.retry_after:
        headers = {"Retry-After": str(form.retry_after)}
        return TemplateResponse(request, template, context, status=429, headers=headers)
    return TemplateResponse(request, template, context, status=422 if form.errors else 200)
