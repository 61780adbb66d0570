"""Synonyms that the merchant defines: words and phrases that find each other's products."""

import re
from collections.abc import Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from dallah.infra.database.locks import lock
from dallah.infra.pagecache.purge import purge
from dallah.shop.accounts import log
from dallah.shop.refusal import BadInput, Conflict
from dallah.shop.search.analyser import fold, needed_words
from dallah.shop.search.backends import memory_index
from dallah.shop.search.clitics import stems_of, without_article
from dallah.shop.search.models import SynonymKey, Synonyms
from dallah.shop.search.plurals import other_word_forms
from dallah.shop.search.queries import synonym_pairs
from dallah.shop.search.terms import SYNONYMS_KEY
from dallah.shop.text import one_line

MOST_GROUPS = 2000
MOST_PHRASES = 12
MOST_WORDS = 4
LONGEST_PHRASE = 60
MOST_USED = 24  # phrases, by one search


def save_synonyms(group: Synonyms, text: str) -> None:
    """Validate and save a group. `text` separates its phrases with commas or line breaks."""
    phrases: dict[str, str] = {}
    for phrase in map(one_line, re.split("[,،;؛\n]", text)):
        if len(phrase) > LONGEST_PHRASE or len(needed_words(phrase)) > MOST_WORDS:
            message = _(
                "“%(phrase)s” is too long. A synonym has at most %(words)s words and "
                "%(letters)s letters. Put a comma between synonyms."
            )
            sizes = {"phrase": phrase[:30], "words": MOST_WORDS, "letters": LONGEST_PHRASE}
            raise BadInput(message % sizes, field="phrases")
        if key := key_of(phrase):
            phrases.setdefault(key, phrase)
    if not 2 <= len(phrases) <= MOST_PHRASES:
        message = _("Write from 2 to %(most)s different words or phrases, with commas between.")
        raise BadInput(message % {"most": MOST_PHRASES}, field="phrases")
    with transaction.atomic():
        lock("synonyms")
        if Synonyms.objects.exclude(pk=group.pk).count() >= MOST_GROUPS:
            message = _("A shop can have %(most)s groups of synonyms at most. Delete one first.")
            raise Conflict(message % {"most": MOST_GROUPS})
        group.phrases = list(phrases.values())
        before = log.stored_values(group)
        group.save()
        log.record_save(group, before)
        _write_keys(group)
        purge([SYNONYMS_KEY])


def delete_synonyms(group_id: int) -> None:
    with transaction.atomic():
        lock("synonyms")
        log.record_deletion(Synonyms.objects.filter(pk=group_id))
        Synonyms.objects.filter(pk=group_id).delete()
        purge([SYNONYMS_KEY])


def rewrite_keys() -> None:
    """Rebuild every group's lookup keys, after the analyser has changed."""
    for group_id in list(Synonyms.objects.values_list("pk", flat=True)):
        with transaction.atomic():
            lock("synonyms")
            for group in Synonyms.objects.filter(pk=group_id):
                _write_keys(group)
            purge([SYNONYMS_KEY])


def synonyms_in(folded: Sequence[str]) -> list[tuple[range, list[str]]]:
    """Return each span of the query that has a synonym, with that synonym's words."""
    memory = memory_index()
    if memory and not memory.synonym_starts:
        return []
    cores = [without_article(word) for word in folded]
    spans: dict[str, list[range]] = {}
    for start, word in enumerate(folded):
        # The first word takes the clitics and the plural, and the rest its gender: هواتف محمولة.
        keys = {*stems_of(word), *other_word_forms(cores[start])}
        if memory:  # so the database is asked only if some word begins a synonym
            keys &= memory.synonym_starts
        for end in range(start + 1, min(start + MOST_WORDS, len(folded)) + 1):
            if end > start + 1:
                plain = cores[end - 1].removesuffix("ه")
                keys = {f"{key} {last}" for key in keys for last in (plain, plain + "ه")}
            for key in keys:
                spans.setdefault(key, []).append(range(start, end))
    pairs = sorted(set(synonym_pairs(spans)))[:MOST_USED]
    return [(span, other.split()) for own, other in pairs for span in spans[own]]


def key_of(phrase: str) -> str:
    return " ".join(without_article(fold(word)) for word in needed_words(phrase))


def _write_keys(group: Synonyms) -> None:
    group.keys.all().delete()
    SynonymKey.objects.bulk_create(SynonymKey(group=group, key=key_of(p)) for p in group.phrases)
