"""Which products the list's tab, filters and search select. Bulk changes read the same ones."""

import re

from django.db.models import Q
from django.http import HttpRequest
from django.utils.translation import gettext as _

from dallah.shop.catalog.categories import Tree
from dallah.shop.catalog.models import Brand, Membership, Product
from dallah.shop.catalog.vat import products_without_vat_reason
from dallah.web.backoffice.listing import search_of, tabs_of
from dallah.web.backoffice.lookup.newest import Search, newest
from dallah.web.backoffice.products.search import lookups_for, low_stock, matching


class Selection:
    def __init__(self, request: HttpRequest) -> None:
        statuses, asked = dict(Product.Status.choices), request.GET
        self.tree, self.search = Tree(), search_of(request)
        self.tab, self.tabs = tabs_of(request, {"": _("All"), **statuses, "low": _("Low stock")})
        self.among = _in_tab(self.tab)  # all but the search
        categories = self.tree.walk()
        self.category = next((c for c in categories if str(c.pk) == asked.get("category")), None)
        if self.category:
            family = self.tree.family_ids(self.category)
            members = Membership.objects.filter(category_id__in=family)
            self.among &= Q(pk__in=members.values("product_id"))
        brand_id = re.fullmatch("[0-9]{1,18}", asked.get("brand", ""))
        self.brand = Brand.objects.filter(pk=brand_id[0]).first() if brand_id else None
        if self.brand:
            self.among &= Q(brand=self.brand)
        self.lacks_vat_reason = asked.get("vat") == "unexplained"
        if self.lacks_vat_reason:
            self.among &= Q(pk__in=products_without_vat_reason().values("pk"))
        # The list ignores a deleted category or brand, and so shows more than was asked for.
        self.is_widened = bool(
            (asked.get("category") and not self.category) or (asked.get("brand") and not self.brand)
        )

    def some_product_ids(self, count: int) -> list[int]:
        """Return up to `count` of `product_ids`, without reading the whole catalog."""
        if self.search:
            wanted = Search(matching(self.search), lookups_for(self.search), among=self.among)
            return sorted(newest(Product.objects.all(), "id", wanted, count))
        return sorted(Product.objects.filter(self.among).values_list("pk", flat=True)[:count])

    def product_ids(self) -> list[int]:
        """Return every product on all of the list's pages."""
        products = Product.objects.filter(self.among, matching(self.search) if self.search else Q())
        return list(products.order_by("pk").values_list("pk", flat=True))


def _in_tab(tab: str) -> Q:
    if tab == "low":
        return Q(status=Product.Status.PUBLISHED, pk__in=low_stock().values("product_id"))
    return Q(status=tab) if tab else Q()
