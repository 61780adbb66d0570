"""Writing the activity log: who did what to which record, with the old and new values.

A request, command or job names who is acting once, with `acting_as`. Each use case then calls
`record` inside its own transaction, so that an entry commits or rolls back with its change.
When nobody is named, as in a shopper's checkout or a scheduled job, `record` does nothing.

An entry holds codes and values. `web/backoffice/log` puts them into words when it is shown.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from django.db.models import Model, QuerySet
from django.utils import timezone

from dallah.infra.database.rows import new_row
from dallah.infra.database.writes import insert
from dallah.shop.accounts.log_actions import Action
from dallah.shop.accounts.log_values import Hidden, Value, field_values, name_of, shorten
from dallah.shop.accounts.models import LogEntry

# The actors who have neither an email nor a token.
COMMAND_LINE = "command-line"
CUSTOMER = "customer"

MOST_CHANGES = 100


class Subject(NamedTuple):
    """The record that an entry is about."""

    model: str = ""  # the model's name in lower case
    id: str = ""  # empty if there is no record to link to
    name: tuple[str, str] = ("", "")  # in Arabic and in English


class Change(NamedTuple):
    field: str  # like `coupon.minimum`
    old: Value | Hidden = None
    new: Value | Hidden = None
    variant: tuple[str, str] | None = None  # its name, for a field of a product's variant


class _Activity(NamedTuple):
    """One request, command or job, and the entries that it has written so far."""

    actor: str
    entries: dict[tuple[str, str, str], LogEntry]


_activity: ContextVar[_Activity | None] = ContextVar("activity", default=None)


@contextmanager
def acting_as(actor: object) -> Iterator[None]:
    """Log what happens inside under `actor`: a member, an API token, or a constant above."""
    previous = _activity.set(_Activity(str(actor), {}))
    try:
        yield
    finally:
        _activity.reset(previous)


def current_actor() -> str:
    """Return who is acting, or an empty string if changes are not being logged."""
    activity = _activity.get()
    return activity.actor if activity else ""


def record(
    code: str,
    about: Model | Subject | None = None,
    changes: Iterable[Change] = (),
    *,
    actor: object = "",
    **values: Value,
) -> None:
    """Write an entry. `values` fill the placeholders in the wording of `code`.

    All that one request does to one record goes into one entry. For example, shipping a cash
    order also confirms and invoices it. `actor` overrides the one that `acting_as` has named.
    """
    activity = _activity.get() or _Activity("", {})
    if not (who := str(actor) or activity.actor):
        return
    subject = subject_of(about) if isinstance(about, Model) else about or Subject()
    key = (who, subject.model, subject.id or subject.name[0])
    entry = _reread(activity.entries.get(key)) or LogEntry(
        actor=who, subject_model=subject.model, subject_id=subject.id, changes=[]
    )
    entry.subject = [shorten(text) for text in subject.name]
    if (action := {"code": str(code), **values}) not in entry.actions:
        entry.actions.append(action)
    entry.changes = _merge(entry.changes, changes)[:MOST_CHANGES]
    entry.save()  # by the ORM, since a restore into PostgreSQL logs in a scratch SQLite file
    activity.entries[key] = entry


def record_each(code: str, entries: Iterable[tuple[Subject, Iterable[Change]]]) -> None:
    """Write a separate entry about each subject, all in one statement."""
    if not (actor := current_actor()):
        return
    actions, now = [{"code": str(code)}], timezone.now()
    rows = [
        new_row(
            LogEntry,
            created_at=now,
            actor=actor,
            actions=actions,
            subject=[shorten(text) for text in subject.name],
            subject_model=subject.model,
            subject_id=subject.id,
            changes=_merge([], changes)[:MOST_CHANGES],
        )
        for subject, changes in entries
    ]
    insert(rows)


def stored_values(row: Model, currency: str = "") -> dict[str, Value | Hidden]:
    """Return the logged fields of `row` as the database has them now, for `record_save`."""
    if row.pk is None or not current_actor():
        return {}
    stored = type(row)._default_manager.filter(pk=row.pk).first()
    return field_values(stored, currency) if stored else {}


def record_save(row: Model, before: Mapping[str, Value | Hidden], currency: str = "") -> None:
    """Log that `row` has been added or edited. `before` is what `stored_values` returned."""
    if current_actor():
        changes = changes_between(before, field_values(row, currency))
        record(Action.SAVED if before else Action.ADDED, row, changes)


def record_deletion(rows: QuerySet[Any]) -> None:
    """Log each of `rows` as deleted. Call it just before deleting them."""
    for row in rows.all() if current_actor() else ():
        record(Action.DELETED, subject_of(row)._replace(id=""))


def changes_between(
    before: Mapping[str, Value | Hidden],
    after: Mapping[str, Value | Hidden],
    variant: tuple[str, str] | None = None,
) -> list[Change]:
    """List the fields that differ. Of a new or deleted record, list those that have a value."""
    changes = [Change(name, before.get(name), after.get(name), variant) for name in after or before]
    if before and after:
        return [change for change in changes if change.old != change.new]
    return [change for change in changes if change.old or change.new]


def subject_of(row: Model) -> Subject:
    model = str(row._meta.model_name)
    if model == "customer":  # the log outlives an erasure, so it never has a buyer's name
        return Subject(model, str(row.pk))
    return Subject(model, str(row.pk), name_of(row))


def _reread(entry: LogEntry | None) -> LogEntry | None:
    """Return the entry as it is stored, since some or all of it may have been rolled back."""
    # SQLite gives a rolled-back id to the next row, so the time has to match too.
    return entry and LogEntry.objects.filter(pk=entry.pk, created_at=entry.created_at).first()


def _merge(stored: list[dict[str, Any]], changes: Iterable[Change]) -> list[dict[str, Any]]:
    """Add `changes` to an entry's. A field that changes twice keeps its first old value."""
    merged = {(each["field"], *each.get("variant", ())): each for each in stored}
    for field, old, new, variant in changes:
        fresh = {"field": field, "variant": variant} if variant else {"field": field}
        change = merged.setdefault((field, *(variant or ())), fresh)
        if not isinstance(old, Hidden) and not isinstance(new, Hidden):
            change.setdefault("old", shorten(old))
            change["new"] = shorten(new)
    return list(merged.values())
