from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, override

from dallah.shop.pages.editing import delete_page, save_page
from dallah.shop.pages.models import ContentPage
from dallah.shop.refusal import Refusal
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import form_page, submitted
from dallah.web.backoffice.pages.forms import PageForm

# Offered until they exist. The text is a promise to buyers, so only the merchant can write it.
_USUAL = {"returns": gettext_noop("Returns policy"), "privacy": gettext_noop("Privacy policy")}


def page_list(request: StaffRequest) -> TemplateResponse:
    pages = list(ContentPage.objects.defer("body", "body_en"))
    slugs = {page.slug for page in pages}
    missing = [(slug, _(title)) for slug, title in _USUAL.items() if slug not in slugs]
    context = {"title": _("Information pages"), "pages": pages, "missing": missing}
    return TemplateResponse(request, "backoffice/pages/list.html", context)


def edit(request: StaffRequest, page_id: int | None = None) -> HttpResponse:
    if page_id is None:
        page = _blank(request.GET.get("usual", ""))
    else:
        page = get_object_or_404(ContentPage, pk=page_id)
    shown = {
        "title": page.label or _("Add a page"),
        "page_id": page_id,
        "address": page.path if page.pk and page.is_published else "",
    }
    form = PageForm(request.store, page, **submitted(request))
    if form.is_valid():
        for name, value in form.cleaned_data.items():
            setattr(page, name, value)
        try:
            save_page(page)
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            messages.success(request, _("“%(name)s” has been saved.") % {"name": page.label})
            return redirect("admin:pages")
    return form_page(request, "backoffice/pages/edit.html", form, **shown)


def delete(request: StaffRequest, page_id: int) -> HttpResponse:
    page = get_object_or_404(ContentPage, pk=page_id)
    if request.method != "POST":
        context = {
            "name": page.label,
            "consequence": _("Links to it will stop working. This cannot be undone."),
            "back": reverse("admin:page", args=[page.pk]),
        }
        return TemplateResponse(request, "backoffice/confirm_delete.html", context)
    delete_page(page.pk)
    messages.success(request, _("“%(name)s” has been deleted.") % {"name": page.label})
    return redirect("admin:pages")


def _blank(slug: str) -> ContentPage:
    if slug not in _USUAL:
        return ContentPage()
    with override("ar"):
        return ContentPage(slug=slug, title=_(_USUAL[slug]), title_en=_USUAL[slug])
