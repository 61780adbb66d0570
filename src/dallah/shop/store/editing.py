"""Saving the merchant's settings. Country and currency change through `shop.setup`."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from dallah.infra.database.locks import lock
from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERY_PAGE
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.accounts.log_values import field_values
from dallah.shop.pictures.deletion import release_pictures
from dallah.shop.store.models import Store, current_store

STORE_LOCK = "store"


@contextmanager
def editing_store() -> Iterator[Store]:
    """Yield the settings to change, then save them and purge every page.

    The cached cards and lists of products stay. A caller that changes products purges those too.
    """
    with transaction.atomic():
        lock(STORE_LOCK)
        store = current_store()
        pictures = {store.logo_id, store.banner_id}
        before = field_values(store, store.currency)
        yield store
        store.save()
        if changes := log.changes_between(before, field_values(store, store.currency)):
            log.record(Action.SETTINGS_SAVED, log.Subject("store"), changes)
        release_pictures(pictures - {store.logo_id, store.banner_id})
        purge([EVERY_PAGE])


def lock_store() -> Store:
    """The settings, which then cannot change until this transaction ends. Take it first."""
    lock(STORE_LOCK, shared=True)
    return current_store()
