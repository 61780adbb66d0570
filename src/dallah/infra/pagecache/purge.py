"""Making cached pages stale."""

from collections.abc import Iterable

from django.db import transaction

from dallah.infra.pagecache.models import Purge
from dallah.infra.pagecache.versions import Versions


def purge(keys: Iterable[str]) -> None:
    """Log `keys` in the writer's transaction, and purge them as soon as it commits."""
    if not transaction.get_connection().in_atomic_block:
        raise RuntimeError("Purge inside the transaction that makes the change.")
    if joined := " ".join(sorted(set(keys))):
        line = Purge.objects.create(keys=joined)
        # Robust: the write stands even if this fails, and the log's followers make up for it.
        transaction.on_commit(lambda: apply(line), robust=True)


def apply(line: Purge) -> None:
    stamp = round(line.created_at.timestamp() * 10**6)
    Versions().bump_once(line.keys.split(), line.pk, stamp)
