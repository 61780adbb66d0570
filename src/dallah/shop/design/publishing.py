"""Loads the draft or the live design, and replaces either with a copy of the other."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from django.db.models import Model

from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERY_PAGE
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.design.editing import editing_design, pictures_of
from dallah.shop.design.models import PICTURE_FIELDS, Section, SectionItem, starting_sections
from dallah.shop.pictures.deletion import release_pictures

_DIFFER_IN_A_COPY = ("id", "is_live", "position", "section_id", "parent_id")

Design = list[tuple[Section, list[SectionItem]]]  # in the page's order


def load_design(*, live: bool) -> Design:
    """Load the sections with their items and pictures, in two queries."""
    sections = list(Section.objects.filter(is_live=live))
    items = defaultdict(list)
    for item in SectionItem.objects.filter(section__in=sections).select_related(*PICTURE_FIELDS):
        items[item.section_id].append(item)
    return [(section, items[section.pk]) for section in sections or starting_sections()]


def open_draft() -> Design:
    """Load the draft for editing. The first call stores the sections that a shop starts with."""
    with editing_design():
        return load_design(live=False)


def differs_from_live(draft: Design) -> bool:
    return contents_of(draft) != contents_of(load_design(live=True))


def publish_design() -> None:
    with editing_design():
        _replace(live=True)
        log.record(Action.DESIGN_PUBLISHED, log.Subject("section"))
        purge([EVERY_PAGE])


def discard_draft() -> None:
    with editing_design():
        _replace(live=False)
        log.record(Action.DESIGN_DISCARDED, log.Subject("section"))


def next_change(sections: Iterable[Section], now: datetime) -> datetime | None:
    """Return when one of these sections next appears or disappears."""
    moments = [at for each in sections if each.is_visible for at in (each.starts, each.ends)]
    return min((at for at in moments if at and at > now), default=None)


def _replace(*, live: bool) -> None:
    old_pictures = pictures_of(SectionItem.objects.filter(section__is_live=live))
    Section.objects.filter(is_live=live).delete()
    for section, items in load_design(live=not live):
        section.is_live = live
        _insert_copy(section)
        new_ids: dict[int | None, int | None] = {None: None}
        for item in sorted(items, key=lambda each: each.parent_id is not None):
            old_id, item.section_id, item.parent_id = item.pk, section.pk, new_ids[item.parent_id]
            _insert_copy(item)
            new_ids[old_id] = item.pk
            old_pictures -= item.picture_ids
    release_pictures(old_pictures)


def _insert_copy(row: Model) -> None:
    row.pk = None
    row.save(force_insert=True)


def contents_of(design: Design) -> list[object]:
    """Return what a design shows, in a form that is equal for its copies."""

    def values(row: Model) -> list[object]:
        names = (field.attname for field in row._meta.fields)
        return [getattr(row, name) for name in names if name not in _DIFFER_IN_A_COPY]

    contents: list[object] = []
    for section, items in design:
        places: dict[int | None, int] = {item.pk: place for place, item in enumerate(items)}
        contents += [
            values(section),
            [(values(each), places.get(each.parent_id)) for each in items],
        ]
    return contents
