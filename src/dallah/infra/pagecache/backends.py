"""Chooses the page store: Valkey if it is configured, or else this server's own."""

from functools import cache

from dallah.infra.network.shared_cache import shared_cache
from dallah.infra.pagecache.local_store import LocalStore, SoleProcessStore
from dallah.infra.pagecache.store import PageStore
from dallah.infra.pagecache.valkey_store import ValkeyStore


def page_store(*, is_sole_process: bool = False) -> PageStore:
    if shared := shared_cache():
        return _on_valkey(shared)
    return SoleProcessStore() if is_sole_process else LocalStore()


_on_valkey = cache(ValkeyStore)  # one per process, since it holds the purges still to be retried
