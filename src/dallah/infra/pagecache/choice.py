"""Which store the settings ask for."""

from functools import cache

from dallah.infra.pagecache.on_server import ServerStore
from dallah.infra.pagecache.on_valkey import ValkeyStore
from dallah.infra.pagecache.store import PageStore
from dallah.infra.shared_cache import shared_cache


def page_store() -> PageStore:
    shared = shared_cache()
    return _on_valkey(shared) if shared else ServerStore()


_on_valkey = cache(ValkeyStore)  # one for the process, since it remembers the purges that failed
