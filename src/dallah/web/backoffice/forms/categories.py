"""Categories as the choices of a field."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.forms.utils import flatatt

from dallah.shop.catalog.categories import Tree


class CategoryChecklist(forms.CheckboxSelectMultiple):
    """Drawn by one template. Django's widget renders three for each of hundreds of categories."""

    template_name = "backoffice/widgets/checklist.html"

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        shared, ticked = self.build_attrs(self.attrs, attrs), set(self.format_value(value))
        list_id = shared.pop("id", name)
        boxes = [
            (f"{list_id}_{at}", str(pk), label, str(pk) in ticked)
            for at, (pk, label) in enumerate(self.choices)
        ]
        return {"id": list_id, "attrs": flatatt(shared | {"name": name}), "boxes": boxes}


def category_choices(tree: Tree, without: Collection[int] = ()) -> list[tuple[int, str]]:
    """In the tree's order, each named by its whole trail."""
    trails: dict[int, str] = {}
    for category in tree.walk():
        above = f"{trails[category.parent_id]} / " if category.parent_id else ""
        trails[category.pk] = above + category.label
    return [(pk, trail) for pk, trail in trails.items() if pk not in without]
