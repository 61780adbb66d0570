"""Categories as the choices of a field."""

from collections.abc import Collection

from dallah.shop.catalog.categories import Tree


def category_choices(tree: Tree, without: Collection[int] = ()) -> list[tuple[int, str]]:
    """In the tree's order, each named by its whole trail."""
    return [
        (category.pk, " / ".join(each.label for each in tree.trail(category.pk)))
        for category in tree.walk()
        if category.pk not in without
    ]
