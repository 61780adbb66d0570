from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.shop.refusal import Refusal
from dallah.shop.search.models import SynonymKey, Synonyms
from dallah.shop.search.synonyms import delete_synonyms, key_of, save_synonyms
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import Form, form_page, submitted
from dallah.web.backoffice.listing import page_of, search_of


class SynonymsForm(Form):
    phrases = forms.CharField(
        label=gettext_lazy("Words that mean the same"),
        help_text=gettext_lazy(
            "Put a comma between them, as in: sofa, couch, settee. "
            "There is no need to add plurals or other spellings."
        ),
        max_length=1000,
        widget=forms.Textarea({"rows": 3, "dir": "auto"}),
    )


def group_list(request: StaffRequest) -> TemplateResponse:
    search = search_of(request)
    keys = SynonymKey.objects.filter(key__contains=key_of(search))
    groups = Synonyms.objects.filter(Q(pk__in=keys.values("group_id")) if search else Q())
    page = page_of(request, groups.order_by("-pk"))
    context = {"title": _("Shop search"), "page": page, "search": search}
    return TemplateResponse(request, "backoffice/search/synonyms.html", context)


def edit(request: StaffRequest, group_id: int | None = None) -> HttpResponse:
    group = Synonyms() if group_id is None else get_object_or_404(Synonyms, pk=group_id)
    start = str(group) or (f"{word}، " if (word := search_of(request)) else "")
    form = SynonymsForm(request.store, initial={"phrases": start}, **submitted(request))
    if form.is_valid():
        try:
            save_synonyms(group, form.cleaned_data["phrases"])
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            messages.success(request, _("“%(name)s” has been saved.") % {"name": group})
            return redirect("admin:synonyms")
    title = _("Synonyms") if group_id else _("Add synonyms")
    return form_page(request, "backoffice/search/edit.html", form, title=title, group_id=group_id)


def delete(request: StaffRequest, group_id: int) -> HttpResponse:
    group = get_object_or_404(Synonyms, pk=group_id)
    if request.method != "POST":
        context = {
            "name": str(group),
            "consequence": _("These words will no longer find each other's products."),
            "back": reverse("admin:synonyms_edit", args=[group.pk]),
        }
        return TemplateResponse(request, "backoffice/confirm_delete.html", context)
    delete_synonyms(group.pk)
    messages.success(request, _("“%(name)s” has been deleted.") % {"name": group})
    return redirect("admin:synonyms")
