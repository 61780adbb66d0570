from collections.abc import Awaitable, Callable
from typing import Any

from dallah.capacity.watch.in_process import DEFAULT_THRESHOLD_MS, StallWatch, log_stall
from dallah.capacity.watch.stall import Stall


class WatchStallsMiddleware:
    """ASGI middleware that watches the server's loop from the first call on.

    Requests and replies pass through untouched. `watch` holds what has been seen.
    """

    def __init__(
        self,
        app: Callable[..., Awaitable[None]],
        *,
        threshold_ms: float = DEFAULT_THRESHOLD_MS,
        on_stall: Callable[[Stall], object] | None = log_stall,
    ) -> None:
        self.app = app
        self.watch = StallWatch(threshold_ms, on_stall)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.watch._watch_running_loop()
        await self.app(scope, receive, send)
