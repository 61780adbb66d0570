"""The list of products, in a fixed number of queries."""

from typing import Any, NamedTuple

from django.core.paginator import Page
from django.db.models import Prefetch
from django.utils import timezone
from django.utils.translation import gettext_lazy

from dallah.shop.accounts.roles import Right, may
from dallah.shop.bulk_edits.models import BulkEdit
from dallah.shop.catalog.models import (
    Availability,
    Product,
    ProductPicture,
    Variant,
)
from dallah.shop.catalog.offer import offer_for
from dallah.shop.pictures.models import Picture
from dallah.web.backoffice.forms.categories import category_choices
from dallah.web.backoffice.products.search import page_of_products
from dallah.web.backoffice.products.selection import Selection
from dallah.web.backoffice.products.stock import total_stock
from dallah.web.backoffice.products.vat import reason_choices
from dallah.web.backoffice.views import ListView


class Row(NamedTuple):
    product: Product
    picture: Picture | None
    variants: list[Variant]
    price: int  # the lowest
    price_varies: bool
    stock: int | None  # of the variants that are counted
    uncounted: int
    availability: Availability


class ProductList(ListView[Product]):
    template_name = "backoffice/products/list.html"
    title = gettext_lazy("Products")

    def get_page(self, search: str) -> Page[Product]:
        self.selection = Selection(self.request)
        products = Product.objects.defer("description", "description_en").prefetch_related(
            Prefetch("variants", Variant.objects.select_related("stock")),
            Prefetch(
                "gallery", ProductPicture.objects.filter(position=0).select_related("picture")
            ),
        )
        return page_of_products(self.request, products, self.selection.among)

    def get_row(self, record: Product) -> Row:
        variants, now = list(record.variants.all()), timezone.now()
        prices = {offer_for(variant, now).price for variant in variants}
        picture = next((shown.picture for shown in record.gallery.all()), None)
        stock, uncounted = total_stock(variants), sum(not each.stock_id for each in variants)
        pricing = min(prices), len(prices) > 1
        return Row(record, picture, variants, *pricing, stock, uncounted, Availability.of(stock))

    def get_context(self) -> dict[str, Any]:
        selection, may_edit = self.selection, may(self.request.user.role, Right.EDIT_CATALOG)
        return {
            "tab": selection.tab,
            "tabs": selection.tabs,
            "category": selection.category,
            "brand": selection.brand,
            "categories": category_choices(selection.tree),
            "vat_reasons": reason_choices() if selection.lacks_vat_reason else [],
            # The list of products without a reason for no VAT has ticks of its own.
            "ticks": may_edit and bool(self.page) and not selection.lacks_vat_reason,
            "bulk_actions": BulkEdit.Action.choices,
        }
