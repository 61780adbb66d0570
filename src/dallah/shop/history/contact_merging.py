"""Matches records to contacts by email or phone, and merges them in.

An email names one person. A phone names one only where no email says otherwise, because a family
may share it. In one run, the first row for a person sets their name and phone, and later rows only
add what is missing. So a second run of the file ends where the first did.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.database.rows import models_among, new_row, values_among
from dallah.infra.database.writes import insert, insert_values, update
from dallah.shop.customers.contacts import erased_among
from dallah.shop.customers.models import Consent, Contact, ContactTag, Customer, Source
from dallah.shop.history.cells import LONGEST_NOTE
from dallah.shop.history.consent_merging import ConsentBatch
from dallah.shop.history.disk_map import DiskMap
from dallah.shop.history.records import Answer, CustomerRecord
from dallah.shop.import_export.records import Note

MOST_ADDRESSES = 20


@dataclass
class _Entry:
    contact: Contact
    tags: list[str] = field(default_factory=list)
    is_met: bool = False  # by an earlier row of this run
    is_changed: bool = False  # in this run


class Merged(NamedTuple):
    contact: Contact
    is_first_row: bool
    is_new: bool
    is_updated: bool  # true for only one of a person's rows


class ContactMerger:
    """Call `load` for a batch, then `add_customer` or `add_buyer` for each record, then `save`."""

    def __init__(self, source: Source, memory: DiskMap, *, dry_run: bool) -> None:
        """`memory` keeps which contacts the run has met, and all that a dry run would write."""
        self._source, self._memory, self._dry_run = source, memory, dry_run
        self._last_made_up_id = 0

    def load(self, records: Sequence[CustomerRecord], *, with_consents: bool) -> None:
        """Only `add_customer` needs the consents."""
        emails, phones = ({getattr(r, name) for r in records} - {""} for name in ("email", "phone"))
        self._now = timezone.now()
        self._erased = erased_among(emails | phones)
        accounts = values_among(Customer, "email", emails if self._erased else (), "email")
        self._with_account = {email for (email,) in accounts}
        stored = models_among(Contact, "email", emails)
        stored += models_among(Contact, "phone", phones - {each.phone for each in stored})
        entries = {contact.pk: _Entry(contact) for contact in stored}
        for pk, name in values_among(ContactTag, "contact", entries, "contact", "name"):
            entries[pk].tags.append(name)
        met = self._memory.get_many(f"met {pk}" for pk in entries)
        for pk, entry in entries.items():
            entry.is_met, entry.is_changed = met.get(f"met {pk}", (False, False))
        if self._dry_run:
            planned = {*entries, *(self._memory.get(f"id {each}") for each in emails | phones)}
            entries |= {pk: e for pk in planned if (e := self._memory.get(f"entry {pk}"))}
        self._known = {
            identifier: entry
            for entry in entries.values()
            for identifier in (entry.contact.email, entry.contact.phone)
            if identifier
        }
        plans = self._memory if self._dry_run else None
        addresses = {*self._known, *emails, *phones} if with_consents else ()
        self._consents = ConsentBatch(addresses, self._source, plans)
        self._met: dict[int, _Entry] = {}  # by `id()`, as a new contact has no key yet
        self._changed: set[int] = set()
        self._moved: list[Contact] = []  # to another phone
        self._new_tags: list[tuple[Contact, str]] = []

    def is_erased(self, record: CustomerRecord) -> bool:
        """An erased person's phone does not shut out someone else who has an account here."""
        by_phone = record.phone in self._erased and record.email not in self._with_account
        return by_phone or record.email in self._erased

    def add_customer(self, record: CustomerRecord) -> Merged:
        entry, is_new = self._entry_for(record)
        contact, is_first = entry.contact, not entry.is_met
        changes = [self._fill(entry, record)]
        if contact.email != record.email and not contact.is_linked_by_phone:
            contact.is_linked_by_phone = True
            changes.append(True)
        if is_first and record.name and contact.name != record.name:
            contact.name = record.name
            changes.append(True)
        if record.phone and contact.phone != record.phone:
            changes.append(self._take_phone(entry, record))
        changes += [self._add_note(contact, record), self._add_tags(entry, record.tags)]
        changes.append(self._add_addresses(contact, record))
        changes += [self._add_answer(contact, record, answer) for answer in record.answers]
        return self._finish(entry, is_new=is_new, is_changed=any(changes))

    def add_buyer(self, record: CustomerRecord) -> Merged:
        """Add an order's buyer. An order replaces nothing that is known about them."""
        entry, is_new = self._entry_for(record)
        is_changed = self._fill(entry, record)
        if not entry.contact.addresses:
            is_changed |= self._add_addresses(entry.contact, record)
        return self._finish(entry, is_new=is_new, is_changed=is_changed)

    def save(self) -> bool:
        """Write the batch. Returns whether it changed anything."""
        changed = [entry for key, entry in self._met.items() if key in self._changed]
        if self._dry_run:
            self._remember_planned()
        else:
            contacts = [entry.contact for entry in changed]
            # A number may have passed from one of them to another.
            if self._moved:
                Contact.objects.filter(pk__in=[each.pk for each in self._moved]).update(phone="")
            update([contact for contact in contacts if contact.pk])
            insert([contact for contact in contacts if not contact.pk])
            tags = [(contact.pk, name) for contact, name in self._new_tags]
            insert_values(ContactTag, ("contact_id", "name"), tags)
        self._consents.save()
        met = self._met.values()
        self._memory.update({f"met {each.contact.pk}": (True, each.is_changed) for each in met})
        return bool(changed)

    def _entry_for(self, record: CustomerRecord) -> tuple[_Entry, bool]:
        if entry := self._known.get(record.email):
            return entry, False
        holder = self._known.get(record.phone)
        if holder and not (record.email and holder.contact.email):
            return holder, False
        return _Entry(new_row(Contact, source=self._source.value, created_at=self._now)), True

    def _finish(self, entry: _Entry, *, is_new: bool, is_changed: bool) -> Merged:
        is_updated = is_changed and not is_new and not entry.is_changed
        merged = Merged(entry.contact, not entry.is_met, is_new, is_updated)
        self._met[id(entry)] = entry
        entry.is_met = True
        if is_changed or is_new:
            entry.is_changed = True
            self._changed.add(id(entry))
        return merged

    def _fill(self, entry: _Entry, record: CustomerRecord) -> bool:
        contact = entry.contact
        before = (contact.name, contact.email, contact.phone, contact.created_at)
        contact.name = contact.name or record.name
        if record.email and not contact.email:
            contact.email, contact.is_linked_by_phone = record.email, bool(contact.phone)
        if not contact.phone and self._is_free(record.phone):
            contact.phone = record.phone
        contact.created_at = min(contact.created_at, record.created_at or contact.created_at)
        self._known |= dict.fromkeys(filter(None, (contact.email, contact.phone)), entry)
        return before != (contact.name, contact.email, contact.phone, contact.created_at)

    def _is_free(self, phone: str) -> bool:
        return phone not in self._known and phone not in self._erased

    def _take_phone(self, entry: _Entry, record: CustomerRecord) -> bool:
        """Give the contact the record's phone in place of its own, or else say why not."""
        contact, old = entry.contact, entry.contact.phone
        if not self._is_free(record.phone):
            _warn(record, _("The phone is another customer's, so the two are kept apart."))
            return False
        if not record.is_own_phone:  # it stays in the address
            return False
        if entry.is_met:
            _warn(record, _("An earlier row gives this customer another phone, which is kept."))
            return False
        contact.phone = record.phone
        self._known[record.phone] = self._known.pop(old)
        self._moved.append(contact)
        self._consents.move(old, record.phone)
        return True

    def _add_note(self, contact: Contact, record: CustomerRecord) -> bool:
        if record.note in contact.note:
            return False
        if len(contact.note) > 4 * LONGEST_NOTE:
            _warn(record, _("This customer's notes are full, so the note was left out."))
            return False
        contact.note = f"{contact.note}\n{record.note}".strip()
        return True

    def _add_tags(self, entry: _Entry, tags: list[str]) -> bool:
        count, known = len(entry.tags), {tag.casefold() for tag in entry.tags}
        for tag in tags:
            if tag.casefold() not in known:
                known.add(tag.casefold())
                entry.tags.append(tag)
                self._new_tags.append((entry.contact, tag))
        return len(entry.tags) > count

    def _add_addresses(self, contact: Contact, record: CustomerRecord) -> bool:
        count = len(contact.addresses)
        for given in record.addresses:
            address = {**given, "email": record.email}
            if any(address.items() <= each.items() for each in contact.addresses):
                continue
            if len(contact.addresses) < MOST_ADDRESSES:
                contact.addresses.append(address)
            else:
                message = _("A customer keeps %(most)s addresses, so this one was left out.")
                _warn(record, message % {"most": MOST_ADDRESSES})
        return len(contact.addresses) > count

    def _add_answer(self, contact: Contact, record: CustomerRecord, answer: Answer) -> bool:
        if answer.channel == Consent.Channel.EMAIL:
            addresses = {record.email if answer.is_granted else contact.email}
        elif answer.is_granted:
            addresses = {contact.phone} & {record.phone} if record.is_own_phone else set()
        else:
            addresses = {contact.phone, record.phone}.intersection(self._known)
        addresses.discard("")
        if answer.is_granted and not addresses:
            _warn(
                record,
                _("A consent was left out, as the row has no email or phone of its own for it."),
            )
        changes = [self._consents.add(address, answer) for address in sorted(addresses)]
        if answer.is_granted and any(
            self._consents.is_refused(a, answer.channel) for a in addresses
        ):
            _warn(record, _("The customer has refused marketing, and that refusal stands."))
        return any(changes)

    def _remember_planned(self) -> None:
        for entry in self._met.values():
            contact = entry.contact
            if not contact.pk:
                contact.pk = self._last_made_up_id = self._last_made_up_id - 1
            if entry.is_changed:
                self._memory[f"entry {contact.pk}"] = entry
                for identifier in filter(None, (contact.email, contact.phone)):
                    self._memory[f"id {identifier}"] = contact.pk


def _warn(record: CustomerRecord, reason: str) -> None:
    if (note := Note(record.row, reason)) not in record.warnings:
        record.warnings.append(note)
