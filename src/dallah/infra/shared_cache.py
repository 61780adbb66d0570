"""The Valkey or Redis server in `DALLAH_CACHE_URL`. The shop can always do without it."""

from functools import cache
from importlib.util import find_spec
from typing import Any

from django.utils.crypto import salted_hmac

from dallah.infra.breaker import Breaker
from dallah.infra.settings import SetupError, settings
from dallah.infra.telemetry.tracing import span

TIMEOUT_SECONDS = 0.5
PAUSE_SECONDS = 1.5
RUN_ID = "\0run id"  # as an argument, stands for that of the server which gets the command


class Unavailable(Exception):
    """The server is dead, frozen or refusing."""


class SharedCache:
    def __init__(self, url: str) -> None:
        if not find_spec("valkey"):
            raise SetupError(
                "DALLAH_CACHE_URL needs its client: "
                'run pip install "valkey[libvalkey]" (the `valkey` extra).'
            )
        import valkey

        # Shops that share a server must not see each other's keys.
        shop = salted_hmac("shared-cache", "", algorithm="sha256").hexdigest()[:12]
        self.prefix = f"dallah:{shop}:"
        self.run_id = ""  # changes when the server restarts, or another takes its place
        self.breaker = Breaker(
            "Valkey", pause=PAUSE_SECONDS, meanwhile="pages and rate limits are this server's own"
        )
        self._errors = valkey.exceptions
        self._pool = valkey.ConnectionPool.from_url(  # type: ignore[no-untyped-call]
            url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            valkey_connect_func=self._greet,
        )

    def call(self, *command: str | bytes | int) -> Any:
        if not self.breaker.allows():
            raise Unavailable
        try:
            with span(f"valkey {command[0]!s}", {"db.system.name": "valkey"}):
                reply = self._send(*command)
        except (self._errors.ValkeyError, OSError) as error:
            self.breaker.failed(error)
            raise Unavailable from error
        self.breaker.succeeded()
        return reply

    def run(self, script: str, keys: list[str], *arguments: str | bytes | int) -> Any:
        """Run a Lua script, which the server does as one step."""
        return self.call("EVAL", script, len(keys), *keys, *arguments)

    def close(self) -> None:
        self._pool.disconnect()

    def _send(self, *command: str | bytes | int) -> Any:
        connection: Any = self._pool.get_connection("")
        try:
            connection.send_command(*(self.run_id if part is RUN_ID else part for part in command))
            return connection.read_response()
        finally:
            self._pool.release(connection)

    def _greet(self, connection: Any) -> None:
        connection.on_connect()
        connection.send_command("INFO", "server")
        about = connection.read_response()
        self.run_id = about.partition(b"run_id:")[2].partition(b"\r")[0].decode()


def shared_cache() -> SharedCache | None:
    return _connected(url) if (url := settings().cache_url) else None


_connected = cache(SharedCache)
