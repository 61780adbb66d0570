"""Finds or creates the categories that an imported file names."""

from collections.abc import Collection, Iterable, Mapping

from dallah.infra.database.rows import values_among
from dallah.shop.catalog.categories import MAX_DEPTH, add_categories, save_category
from dallah.shop.catalog.edits import tidy_text
from dallah.shop.catalog.models import Category
from dallah.shop.import_export.records import Path


def check_path(path: Path) -> None:
    for name in path:
        if len(name) > 100:
            tidy_text(Category(name=name))


class CategoryResolver:
    def __init__(self) -> None:
        self._ids: dict[tuple[int | None, str], int] = {}  # by parent and name
        self._paths: dict[int, tuple[int | None, str]] = {}
        self._found: dict[Path, int] = {}
        rows = list(
            Category.objects.order_by("pk").values_list("pk", "parent_id", "name", "name_en")
        )
        for pk, parent_id, name, _english in rows:
            self._ids.setdefault((parent_id, name.casefold()), pk)
            self._paths[pk] = parent_id, name
        for pk, parent_id, _name, english in rows:
            self._ids.setdefault((parent_id, english.casefold()), pk)

    def find(self, path: Path) -> int | None:
        if found := self._found.get(path):
            return found
        for name in path:
            if (found := self._ids.get((found, name.casefold()))) is None:
                break
        if found:
            self._found[path] = found
        return found

    def still_has(self, paths: Iterable[Path]) -> bool:
        """True if all these categories were found earlier, and none has been deleted since."""
        ids = set(map(self.find, set(paths)))
        return len(values_among(Category, "id", ids, "id")) == len(ids)

    def path_of(self, pk: int | None) -> Path:
        if pk is None or pk not in self._paths:
            return ()
        parent_id, name = self._paths[pk]
        return (*self.path_of(parent_id), name)

    def lone_names(self, paths: Collection[Path]) -> dict[Path, Path]:
        """Resolve each bare name to a full path, if exactly one subcategory has that name."""
        places: dict[str, dict[str, Path]] = {}
        for path in (*paths, *map(self.path_of, self._paths)):
            if len(path) > 1:
                places.setdefault(path[-1].casefold(), {})[">".join(path).casefold()] = path
        tops = {path[0] for path in paths if len(path) > 1}
        lone = (p for p in paths if len(p) == 1 and p[0] not in tops and not self.find(p))
        found = {path: list(places.get(path[0].casefold(), {}).values()) for path in lone}
        return {path: each[0] for path, each in found.items() if len(each) == 1}

    def make(self, paths: Iterable[Path], english: Mapping[Path, str]) -> None:
        """Create missing categories. If any is new, hold the catalog lock since `__init__`."""
        missing = [path for path in dict.fromkeys(paths) if self.find(path) is None]
        for depth in range(1, MAX_DEPTH + 1):
            new: dict[tuple[int | None, str], Category] = {}
            for path in (path[:depth] for path in missing if len(path) >= depth):
                place = self.find(path[:-1]), path[-1].casefold()
                if place not in self._ids and place not in new:
                    name_en = english.get(path, "")
                    new[place] = Category(parent_id=place[0], name=path[-1], name_en=name_en)
            add_categories(list(new.values()))
            for place, category in new.items():
                self._ids[place], self._paths[category.pk] = category.pk, (place[0], category.name)

    def translate(self, english: Mapping[Path, str]) -> None:
        """Give the file's English name to each category that has none."""
        names = {self.find(path): name for path, name in english.items()}
        for category in Category.objects.filter(name_en=""):
            if category.pk in names:
                category.name_en = names[category.pk]
                save_category(category)
