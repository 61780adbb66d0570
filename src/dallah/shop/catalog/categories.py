"""Reads and edits the category tree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from dallah.infra.database.writes import insert
from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.shop.accounts import log
from dallah.shop.catalog.editing import editing_catalog
from dallah.shop.catalog.edits import tidy_text
from dallah.shop.catalog.jobs import reindex_products, reprice_category_after_commit
from dallah.shop.catalog.models import Category, Membership
from dallah.shop.catalog.slugs import forget_slugs, settle_slugs
from dallah.shop.pictures.deletion import release_pictures
from dallah.shop.refusal import BadInput, Conflict

MAX_DEPTH = 6


class Tree:
    """Every category, from one query."""

    def __init__(self) -> None:
        categories = Category.objects.select_related("picture").order_by("position", "pk")
        self.by_id = {category.pk: category for category in categories}
        self._by_slug = {category.slug: category for category in self.by_id.values()}
        self._children: defaultdict[int | None, list[Category]] = defaultdict(list)
        for category in self.by_id.values():
            self._children[category.parent_id].append(category)

    def children(self, parent: Category | None = None) -> list[Category]:
        return self._children.get(parent.pk if parent else None, [])

    def with_slug(self, slug: str) -> Category | None:
        return self._by_slug.get(slug)

    def trail(self, category_id: int | None) -> list[Category]:
        """Return the category's ancestors from the root down, ending with the category itself."""
        category = self.by_id.get(category_id or 0)
        return [*self.trail(category.parent_id), category] if category else []

    def walk(self, parent: Category | None = None) -> Iterator[Category]:
        """Yield the descendants of `parent` depth first, each category before its children."""
        for child in self.children(parent):
            yield child
            yield from self.walk(child)

    def family_ids(self, category: Category) -> tuple[int, ...]:
        return category.pk, *(each.pk for each in self.walk(category))


def save_category(category: Category) -> None:
    tidy_text(category)
    if not category.name:
        raise BadInput(_("Give the category a name."), field="name")
    with editing_catalog():
        tree = Tree()
        _check_place(category, tree)
        settle_slugs(Category, [category], {pk: each.slug for pk, each in tree.by_id.items()})
        logged = log.stored_values(category)
        category.save()
        log.record_save(category, logged)
        before = tree.by_id.get(category.pk, category)
        release_pictures({before.picture_id} - {category.picture_id})
        if (before.name, before.name_en) != (category.name, category.name_en):
            _reindex_members(category.pk)
        if before.parent_id != category.parent_id:
            reprice_category_after_commit(category.pk)
        purge(EVERYTHING)  # every page has the menu


def add_categories(categories: Sequence[Category]) -> None:
    """Insert already validated categories in bulk. The caller must hold the catalog lock."""
    if categories:
        settle_slugs(Category, categories)
        insert(categories)
        purge(EVERYTHING)


def delete_category(category_id: int) -> None:
    """Delete a category that has no children. Its products are kept."""
    with editing_catalog():
        if Category.objects.filter(parent_id=category_id).exists():
            raise Conflict(_("This category has others inside it. Move or delete them first."))
        _reindex_members(category_id)
        reprice_category_after_commit(category_id)
        row = Category.objects.filter(pk=category_id)
        release_pictures(list(row.values_list("picture_id", flat=True)))
        log.record_deletion(row)
        row.delete()
        forget_slugs(Category, [category_id])
        purge(EVERYTHING)


def _reindex_members(category_id: int) -> None:
    members = Membership.objects.filter(category_id=category_id)
    if ids := list(members.values_list("product_id", flat=True)):
        reindex_products.enqueue(ids)


def _check_place(category: Category, tree: Tree) -> None:
    above = tree.trail(category.parent_id)
    if category.pk in [each.pk for each in above]:
        raise BadInput(_("A category cannot be placed inside itself."), field="parent")
    below = 0
    if category.pk:
        depth = len(tree.trail(category.pk))
        below = max((len(tree.trail(each.pk)) - depth for each in tree.walk(category)), default=0)
    if len(above) + 1 + below > MAX_DEPTH:
        raise BadInput(
            _("Categories can be nested %(most)s levels deep at most.") % {"most": MAX_DEPTH},
            field="parent",
        )
