from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.shop.catalog.addons import MAX_ADDONS
from dallah.shop.catalog.editing import delete_products, editing_catalog, save_products
from dallah.shop.catalog.edits import ProductEdit
from dallah.shop.catalog.models import Product
from dallah.shop.catalog.sales import unfinished_sales
from dallah.shop.pricing.targets import consequences_of_deleting
from dallah.web.backoffice.forms.editing import ModelForm
from dallah.web.backoffice.products.addons import addon_links
from dallah.web.backoffice.products.forms import ProductForm
from dallah.web.backoffice.views import DeleteView, EditView


class ProductEditView(EditView[Product]):
    model = Product
    form_class = ProductForm
    template_name = "backoffice/products/edit.html"
    title = gettext_lazy("Add a product")
    delete_route = "admin:product_delete"
    lock = staticmethod(editing_catalog)

    def get_context(self, record: Product) -> dict[str, Any]:
        return {"addons": addon_links(record), "most_addons": MAX_ADDONS}

    def get_form_again(self, record: Product, validated: ProductForm) -> ModelForm[Product]:
        return self.get_form(record, data=validated.data, earlier=validated)

    def save(self, form: ProductForm) -> None:
        self.edit = form.as_edit()
        save_products([self.edit], actor=self.request.user.email)

    def get_success_url(self, form: ProductForm) -> str:
        return reverse("admin:product", args=[form.instance.pk])

    def saved(self, form: ProductForm) -> HttpResponse:
        response = super().saved(form)
        for sentence in _explain_adjusted_counts(self.edit):
            messages.warning(self.request, sentence)
        return response


class ProductDelete(DeleteView[Product]):
    model = Product
    success_route = "admin:products"
    edit_route = "admin:product"
    lock = staticmethod(editing_catalog)

    def get_consequences(self, record: Product) -> list[str]:
        sentences = [
            _(
                "Past orders keep their details. This cannot be undone: "
                "to hide the product for a while, make it a draft instead."
            )
        ]
        for sale in unfinished_sales().filter(products=record, categories=None):
            if sale.products.count() == 1:
                emptied = _("The sale “%(name)s” covers only this, so it will be left empty.")
                sentences.append(emptied % {"name": sale.name})
        return sentences + consequences_of_deleting(record)

    def delete_record(self, record: Product) -> None:
        delete_products([record.pk])


def _explain_adjusted_counts(edit: ProductEdit) -> list[str]:
    """Return a sentence for each saved count that differs from the typed one."""
    counts = [(each.variant.full_label, each.variant, each.count) for each in edit.variants]
    if edit.product.shared_stock:
        counts = [(edit.product.label, edit.variants[0].variant, edit.shared_count)]
    sentence = _(
        "The stock of “%(name)s” is %(stock)s and not the %(typed)s that you typed, "
        "because of orders since you opened the page."
    )
    return [
        sentence % {"name": name, "stock": variant.quantity, "typed": count.quantity}
        for name, variant, count in counts
        if count and variant.quantity != count.quantity
    ]
