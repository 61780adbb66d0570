"""The categories that a file names, found in the shop or made."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from dallah.shop.catalog.categories import MAX_DEPTH, save_category
from dallah.shop.catalog.edits import tidy_text
from dallah.shop.catalog.models import Category
from dallah.shop.refusal import BadInput

MAX_CATEGORIES = 1000

Path = tuple[str, ...]


def check_path(path: Path) -> None:
    for name in path:
        tidy_text(Category(name=name))


def check_category_count(paths: Iterable[Path]) -> None:
    distinct = {path[: depth + 1] for path in paths for depth in range(len(path[:MAX_DEPTH]))}
    if len(distinct) > MAX_CATEGORIES:
        raise BadInput(
            _("The file names more than %(most)s categories. Check its category column.")
            % {"most": f"{MAX_CATEGORIES:,}"}
        )


class Filing:
    """A path deeper than the tree allows ends at the deepest level that it does allow."""

    def __init__(self) -> None:
        self._ids: dict[str, dict[int | None, int]] = {}  # by name, then by parent
        rows = Category.objects.order_by("pk").values_list("pk", "parent_id", "name", "name_en")
        for pk, parent_id, *names in rows:
            for name in filter(None, names):
                self._ids.setdefault(name.casefold(), {}).setdefault(parent_id, pk)

    def find(self, path: Path) -> int | None:
        """A lone name may be anywhere in the tree, provided that only one category has it."""
        if len(path) == 1 and len(places := self._ids.get(path[0].casefold(), {})) == 1:
            return next(iter(places.values()))
        found = None
        for name in path[:MAX_DEPTH]:
            if (found := self._ids.get(name.casefold(), {}).get(found)) is None:
                break
        return found

    def find_or_make(self, path: Path) -> int:
        found = self.find(path)
        if found is not None:
            return found
        for name in path[:MAX_DEPTH]:
            places = self._ids.setdefault(name.casefold(), {})
            if found not in places:
                category = Category(name=name, parent_id=found)
                save_category(category)
                places[found] = category.pk
            found = places[found]
        return found or 0
