"""Works out the announcements, the menu and the footer's links from the merchant's design."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from dallah.shop.catalog.categories import Tree
from dallah.shop.catalog.models import Category
from dallah.shop.design.links import Link, link_keys, resolve_links
from dallah.shop.design.models import ON_EVERY_PAGE, Kind, Section, SectionItem
from dallah.shop.design.publishing import Design, next_change

CATEGORIES_IN_THE_MENU = 12
CATEGORIES_IN_THE_FOOTER = 5
CATEGORIES_IN_THE_FILTER = 100


class MenuLink(NamedTuple):
    path: str  # empty for a mere heading of the links under it
    label: str
    children: tuple["MenuLink", ...] = ()


class Navigation:
    """What every page shows of the design, in one language."""

    def __init__(self, design: Design, tree: Tree) -> None:
        shared = [(section, items) for section, items in design if section.kind in ON_EVERY_PAGE]
        codes = [section.link for section, _items in shared]
        codes += [item.link for _section, items in shared for item in items]
        self._links = resolve_links([*codes, "products"], tree)
        self._announcements = [each for each, _items in shared if each.kind == Kind.ANNOUNCEMENT]
        self.page_keys = link_keys(codes)
        self.footer = next(each for each, _items in shared if each.kind == Kind.FOOTER)

        chosen = {section.kind: _nest(items, self._links) for section, items in shared}
        categories = [MenuLink(each.path, each.label) for each in tree.children()]
        everything = MenuLink(*self._links["products"])
        self.menu = chosen[Kind.MENU] or (everything, *categories[:CATEGORIES_IN_THE_MENU])
        self._in_menu = {each.path for link in self.menu for each in (link, *link.children)}
        self.footer_links = chosen[Kind.FOOTER] or categories[:CATEGORIES_IN_THE_FOOTER]

    def linked(self, path: str) -> str | None:
        """Return `path` if the menu links to it."""
        return path if path in self._in_menu else None

    def announcement_at(self, moment: datetime) -> Link | None:
        """Return the newest announcement that is due. Its path is empty if it has no link."""
        for each in reversed(self._announcements):
            if each.is_shown_at(moment):
                return Link(path_of(each, self._links), each.heading)
        return None

    def next_change(self, now: datetime) -> datetime | None:
        return next_change(self._announcements, now)


def category_choices(tree: Tree, chosen: Category | None = None) -> tuple[tuple[str, str], ...]:
    """Return slugs with indented labels. A large tree gives only its roots, and `chosen`."""
    is_whole = len(tree.by_id) <= CATEGORIES_IN_THE_FILTER
    return tuple(
        (each.slug, "– " * len(tree.trail(each.parent_id)) + each.label)
        for each in tree.walk()
        if is_whole or each.parent_id is None or each == chosen
    )


def path_of(row: Section | SectionItem, links: Mapping[str, Link]) -> str:
    return links[row.link].path if row.link in links else ""


def _nest(
    items: Sequence[SectionItem], links: Mapping[str, Link], parent_id: int | None = None
) -> tuple[MenuLink, ...]:
    nested = []
    for item in (each for each in items if each.parent_id == parent_id):
        path, name = links.get(item.link, ("", ""))
        label, children = item.heading or name, _nest(items, links, item.pk)
        if label and (path or children):
            nested.append(MenuLink(path, label, children))
        else:  # it has lost its target and its name, but the links under it still lead somewhere
            nested += children
    return tuple(nested)
