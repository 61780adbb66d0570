from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from dallah.shop.catalog.editing import delete_products, load_edits
from dallah.shop.catalog.edits import ProductEdit
from dallah.shop.catalog.models import Product
from dallah.shop.refusal import Refusal
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.products.editor import Editor
from dallah.web.backoffice.products.saving import save_editor


def edit(request: StaffRequest, product_id: int | None = None) -> HttpResponse:
    stored = ProductEdit(Product()) if product_id is None else _stored(product_id)
    posted = request.POST if request.method == "POST" else None
    editor = Editor(request.store, stored, posted, request.FILES.getlist("pictures"))
    if posted is not None and not editor.is_preview and not editor.has_errors:
        try:
            product = save_editor(editor, product_id, actor=request.user.email)
        except Refusal as refusal:
            editor.refuse(refusal)
        else:
            messages.success(request, _("“%(name)s” has been saved.") % {"name": product.label})
            return redirect("admin:product", product.pk)
    context = {"editor": editor, "form": editor.details, "product": stored.product}
    status = 422 if editor.has_errors else 200
    return TemplateResponse(request, "backoffice/products/edit.html", context, status=status)


def delete(request: StaffRequest, product_id: int) -> HttpResponse:
    product = get_object_or_404(Product, pk=product_id)
    if request.method != "POST":
        context = {
            "name": product.label,
            "consequence": _(
                "Past orders keep their details. This cannot be undone: "
                "to hide the product for a while, make it a draft instead."
            ),
            "back": reverse("admin:product", args=[product.pk]),
        }
        return TemplateResponse(request, "backoffice/confirm_delete.html", context)
    delete_products([product.pk])
    messages.success(request, _("“%(name)s” has been deleted.") % {"name": product.label})
    return redirect("admin:products")


def _stored(product_id: int) -> ProductEdit:
    # Asked for alone first, since an `IN` list fails on a number too large for the database.
    exists = Product.objects.filter(pk=product_id).exists()
    if stored := exists and load_edits([product_id]).get(product_id):
        return stored
    raise Http404
