"""Merges a batch of imported answers about marketing into the stored consents."""

from collections.abc import Collection
from typing import Any

from django.utils import timezone

from dallah.infra.database.rows import models_among, new_row
from dallah.infra.database.writes import insert
from dallah.shop.customers.consent import supersedes
from dallah.shop.customers.models import ANSWER_FIELDS, Consent, ConsentRecord, Source
from dallah.shop.history.disk_map import DiskMap
from dallah.shop.history.records import Answer

_Key = tuple[str, str]  # address and channel


class ConsentBatch:
    def __init__(self, addresses: Collection[str], source: Source, plans: DiskMap | None) -> None:
        """A dry run gives `plans`, which then takes the writes in place of the database."""
        self._source, self._plans, self._now = source, plans, timezone.now()
        stored = models_among(Consent, "address", addresses)
        self._ids = {(each.address, each.channel): each.pk for each in stored}
        self._current: dict[_Key, Consent | None] = {(c.address, c.channel): c for c in stored}
        self._changed: dict[_Key, Consent | None] = {}
        self._history: list[ConsentRecord] = []
        self._moved: set[str] = set()
        if plans is not None:
            for address in addresses:
                self._current |= plans.get(f"consents {address}") or {}

    def is_refused(self, address: str, channel: str) -> bool:
        consent = self._current.get((address, channel))
        return consent is not None and not consent.is_granted

    def add(self, address: str, answer: Answer) -> bool:
        """Take the answer unless the stored one outranks it. Returns whether it was taken."""
        given = new_row(
            Consent,
            address=address,
            channel=answer.channel,
            is_granted=answer.is_granted,
            source=self._source.value,
            answered_at=answer.at,
            recorded_at=self._now,
        )
        stored = self._current.get((address, answer.channel))
        if is_taken := stored is None or supersedes(given, stored):
            self._set((address, answer.channel), given)
        return is_taken

    def move(self, old_phone: str, new_phone: str) -> None:
        """A refusal follows a person to their new number. A consent was for the old one only.

        The old number's answers are dropped, unless an order here has answered for it.
        """
        answered = {c: self._current.get((old_phone, c)) for c in Consent.Channel.values}
        if not any(answered.values()):
            return
        stays = ConsentRecord.objects.filter(address=old_phone).exclude(order_number=None).exists()
        for channel, consent in answered.items():
            if consent and not stays:
                self._set((old_phone, channel), None)
            if consent and not consent.is_granted:
                moved = Consent(**_values(consent) | {"address": new_phone})
                self._set((new_phone, channel), moved)
        if not stays:
            self._moved.add(old_phone)
            self._history = [each for each in self._history if each.address != old_phone]

    def save(self) -> None:
        if self._plans is not None:
            for key, consent in self._changed.items():
                name = f"consents {key[0]}"
                self._plans[name] = (self._plans.get(name) or {}) | {key: consent}
            return
        if replaced := [self._ids[key] for key in self._changed if key in self._ids]:
            Consent.objects.filter(pk__in=replaced).delete()
        insert(list(filter(None, self._changed.values())))
        if self._moved:
            ConsentRecord.objects.filter(address__in=self._moved).delete()
        insert(self._history)

    def _set(self, key: _Key, consent: Consent | None) -> None:
        self._current[key] = self._changed[key] = consent
        if consent:
            more = {"place": ConsentRecord.Place.IMPORT.value, "wording": "", "order_number": None}
            self._history.append(new_row(ConsentRecord, **_values(consent), **more))


def _values(consent: Consent) -> dict[str, Any]:
    return {name: getattr(consent, name) for name in ANSWER_FIELDS}
