from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from dallah.shop.catalog.categories import Tree, delete_category, save_category
from dallah.shop.catalog.models import Category
from dallah.shop.refusal import Refusal
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.categories.forms import CategoryForm
from dallah.web.backoffice.categories.sizes import MOST_COUNTED, sizes_in
from dallah.web.backoffice.forms.base import form_page, submitted


def category_list(request: StaffRequest) -> TemplateResponse:
    tree = Tree()
    sizes = sizes_in(tree)
    rows = [(each, len(tree.trail(each.parent_id)), sizes[each.pk]) for each in tree.walk()]
    context = {"rows": rows, "most": MOST_COUNTED}
    return TemplateResponse(request, "backoffice/categories/list.html", context)


def edit(request: StaffRequest, category_id: int | None = None) -> HttpResponse:
    category = Category() if category_id is None else get_object_or_404(Category, pk=category_id)
    shown = {"title": category.label or _("Add a category"), "category_id": category_id}
    form = CategoryForm(request.store, category, **submitted(request))
    if form.is_valid():
        form.apply_to(category)
        try:
            save_category(category)
        except Refusal as refusal:
            form.refuse(refusal)
        else:
            messages.success(request, _("“%(name)s” has been saved.") % {"name": category.label})
            return redirect("admin:categories")
    return form_page(request, "backoffice/categories/edit.html", form, **shown)


def delete(request: StaffRequest, category_id: int) -> HttpResponse:
    category = get_object_or_404(Category, pk=category_id)
    if request.method != "POST":
        context = {
            "name": category.label,
            "consequence": _("Its products stay in the shop. This cannot be undone."),
            "back": reverse("admin:category", args=[category.pk]),
        }
        return TemplateResponse(request, "backoffice/confirm_delete.html", context)
    try:
        delete_category(category.pk)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("“%(name)s” has been deleted.") % {"name": category.label})
    return redirect("admin:categories")
