"""Works out which sales apply to which products."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime

from django.db.models import QuerySet

from dallah.shop.catalog.models import Category, Membership, Sale, SaleTerms


def unfinished_sales(now: datetime) -> QuerySet[Sale]:
    return Sale.objects.exclude(ends__lte=now)


class Coverage:
    """The current and future sales of some products, or of all. With no sale it costs one query."""

    def __init__(self, now: datetime, product_ids: Collection[int] | None) -> None:
        sales = unfinished_sales(now)
        self._terms = {sale.pk: sale.terms for sale in sales}
        self._by_category: defaultdict[int, set[int]] = defaultdict(set)
        self._by_product: defaultdict[int, set[int]] = defaultdict(set)
        self._homes: defaultdict[int, list[int]] = defaultdict(list)
        if not self._terms:
            return
        only = {} if product_ids is None else {"product_id__in": product_ids}
        chosen = Sale.products.through.objects.filter(sale_id__in=list(self._terms), **only)
        for product_id, sale_id in chosen.values_list("product_id", "sale_id"):
            self._by_product[product_id].add(sale_id)
        self._read_categories()
        if self._by_category:
            members = Membership.objects.filter(category_id__in=list(self._by_category), **only)
            for product_id, category_id in members.values_list("product_id", "category_id"):
                self._homes[product_id].append(category_id)

    @property
    def product_ids(self) -> set[int]:
        """The products that a sale covers."""
        return {*self._by_product, *self._homes}

    def terms_for(
        self, product_id: int, category_ids: Iterable[int] | None = None
    ) -> list[SaleTerms]:
        """Return a product's sale terms. `category_ids` overrides its stored categories."""
        if not self._terms:
            return []
        homes = self._homes.get(product_id, ()) if category_ids is None else category_ids
        sale_ids = set(self._by_product.get(product_id, ()))
        sale_ids.update(*(self._by_category.get(pk, ()) for pk in homes))
        return [self._terms[pk] for pk in sorted(sale_ids)]

    def _read_categories(self) -> None:
        """Apply each category's sales to all its descendants."""
        chosen = Sale.categories.through.objects.filter(sale_id__in=list(self._terms))
        waiting = list(chosen.values_list("category_id", "sale_id"))
        children = _children() if waiting else {}
        while waiting:
            category_id, sale_id = waiting.pop()
            self._by_category[category_id].add(sale_id)
            waiting += [(child, sale_id) for child in children.get(category_id, ())]


def first_members(category_ids: Iterable[int], count: int) -> set[int]:
    """Return up to `count` of the products in these categories and their descendants."""
    family = list(category_ids)
    children = _children() if family else {}
    for category_id in family:  # which grows as it is read
        family += children.get(category_id, ())
    members = Membership.objects.filter(category_id__in=set(family))
    return set(members.values_list("product_id", flat=True).distinct()[:count])


def first_covered(sale_id: int, count: int) -> set[int]:
    """Return all the products that a sale covers, or at least `count` of them."""
    chosen = Sale.products.through.objects.filter(sale_id=sale_id)
    categories = Sale.categories.through.objects.filter(sale_id=sale_id)
    members = first_members(categories.values_list("category_id", flat=True), count)
    return members.union(chosen.values_list("product_id", flat=True)[:count])


def _children() -> dict[int | None, list[int]]:
    children: dict[int | None, list[int]] = {}
    for pk, parent_id in Category.objects.values_list("pk", "parent_id"):
        children.setdefault(parent_id, []).append(pk)
    return children
