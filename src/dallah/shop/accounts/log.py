"""Writing the log of who changed what. Words are kept in both languages, for any reader."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.utils import translation
from django_stubs_ext import StrOrPromise

from dallah.shop.accounts.models import ApiToken, LogEntry, User
from dallah.shop.text import one_line

LONGEST_TEXT = 300
MOST_CHANGES = 100


class Words(NamedTuple):
    ar: str = ""
    en: str = ""


class Change(NamedTuple):
    """With neither value, the field is only named: a secret, or a buyer's details."""

    label: Words
    old: Words | None = None
    new: Words | None = None


class Subject(NamedTuple):
    name: Words = Words()
    path: str = ""


def in_both(say: Callable[[], object]) -> Words:
    """What `say` returns with each language active."""
    texts = []
    for language in Words._fields:
        with translation.override(language):
            texts.append(one_line(str(say())))
    return Words(*texts)


def record(
    actor: User | ApiToken,
    action: Words | StrOrPromise,
    subject: Subject | None = None,
    changes: Sequence[Change] = (),
) -> None:
    subject = subject or Subject()
    LogEntry.objects.create(
        actor=str(actor),
        action=action if isinstance(action, Words) else in_both(lambda: action),
        subject=_short(subject.name),
        path=subject.path,
        changes=[[_short(words) for words in each] for each in changes[:MOST_CHANGES]],
    )


def _short(words: Words | None) -> list[str] | None:
    if words is None:
        return None
    return [text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…" for text in words]
