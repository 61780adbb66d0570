"""Events in a Valkey or Redis stream."""

import logging
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl

import valkey

from dallah.infra.events import broker
from dallah.infra.events.broker import NotTaken
from dallah.infra.events.models import Unsent

log = logging.getLogger(__name__)

STREAM = "dallah:events"
MAXLEN = 100_000
_HAS_WAITAOF = (7, 2)


class ValkeyStream:
    def __init__(self, url: str) -> None:
        address, _, query = url.partition("?")
        options = dict(parse_qsl(query))
        self._stream = options.get("stream", STREAM)
        self._maxlen = int(options.get("maxlen", MAXLEN))
        self._client: Any = valkey.Valkey.from_url(
            address,
            socket_timeout=broker.TIMEOUT_SECONDS,
            socket_connect_timeout=broker.TIMEOUT_SECONDS,
        )
        self._has_warned = False

    def publish(self, events: Sequence[Unsent]) -> None:
        try:
            waits_for_disk = self._examine()
            commands = self._client.pipeline(transaction=False)
            commands.execute_command("MULTI")  # all or none, so that none overtakes a refused one
            for event in events:
                fields = ("id", str(event.event_id), "type", event.event_type, "event", event.body)
                commands.execute_command(
                    "XADD", self._stream, "MAXLEN", "~", self._maxlen, "*", *fields
                )
            commands.execute_command("EXEC")
            if waits_for_disk:
                commands.execute_command("WAITAOF", 1, 0, broker.TIMEOUT_SECONDS * 800)
            replies = commands.execute()
        except (valkey.ValkeyError, OSError) as error:
            # The client puts the refused command first, which would quote an order.
            raise NotTaken(f"Valkey: {str(error).rpartition('caused error: ')[2]}") from None
        for reply in replies[len(events) + 1]:
            if isinstance(reply, Exception):
                raise NotTaken(f"Valkey: {reply}")
        if waits_for_disk and not replies[-1][0]:
            raise NotTaken("Valkey did not write the events to its disk in time.")

    def close(self) -> None:
        self._client.connection_pool.disconnect()

    def _examine(self) -> bool:
        """Whether it can say when a write is on its disk. Asked each time: it can be changed."""
        about = self._client.info()
        if about.get("maxmemory") and about.get("maxmemory_policy", "").startswith("allkeys"):
            raise NotTaken(
                "This Valkey evicts keys, as a cache should, and would drop the stream; "
                "give DALLAH_EVENTS_URL a server with `maxmemory-policy noeviction`."
            )
        if not about.get("aof_enabled"):
            if not self._has_warned:
                log.warning("The events' Valkey can lose them in a crash; set `appendonly yes`.")
            self._has_warned = True
            return False
        return tuple(map(int, str(about["redis_version"]).split(".")[:2])) >= _HAS_WAITAOF
