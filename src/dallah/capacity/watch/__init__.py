"""Finding the line that stalls an event loop, from outside (`dallah watch`) or from within."""

from dallah.capacity.watch.in_process import StallWatch, watch_stalls
from dallah.capacity.watch.middleware import WatchStallsMiddleware
from dallah.capacity.watch.stall import Frame, Stall

__all__ = ["Frame", "Stall", "StallWatch", "WatchStallsMiddleware", "watch_stalls"]
