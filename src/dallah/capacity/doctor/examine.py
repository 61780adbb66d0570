"""Runs a live examination: samples windows, records them, and summarises them."""

import re
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from dallah.capacity.doctor.recording.writer import Recorder
from dallah.capacity.doctor.rules.diagnose import diagnose
from dallah.capacity.doctor.sampling.sampler import Sampler
from dallah.capacity.doctor.summary import Summary, summarise
from dallah.capacity.errors import UsageError
from dallah.capacity.stop_signals import on_stop

LEAST_SECONDS, MOST_SECONDS = 0.5, 7 * 86400
USUAL_SECONDS, PATIENCE_SECONDS = 5, 25
NO_DATABASE = "none"
_UNITS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": MOST_SECONDS}


def parse_seconds(text: str) -> float:
    match = re.fullmatch(r"(\d{1,9}(?:\.\d{1,9})?|\.\d{1,9}) ?([a-z]*)", text.strip().lower())
    seconds = float(match[1]) * _UNITS.get(match[2], 0) if match else 0
    if not LEAST_SECONDS <= seconds <= MOST_SECONDS:
        raise UsageError(
            "--seconds takes a time from half a second to a week, such as 5, 30m, 12h or 7d."
        )
    return seconds


def examine(
    seconds: float | None,
    pid: int | None,
    database: str | None,
    record: Path | None,
    *,
    inspect: bool = False,
) -> Summary:
    """Without `seconds`, sample for the usual time, and for longer if memory is still rising."""
    sampler = Sampler(
        pid,
        inspect=inspect,
        find_database=pid is not None and database is None,
        patience=0 if seconds else PATIENCE_SECONDS,
    )
    with ExitStack() as stack:
        if database is not None and database != NO_DATABASE:
            from dallah.capacity.doctor.database import Probe

            sampler.database = stack.enter_context(Probe(database)).sample
        # Ctrl-C stops sampling, and the report is still printed.
        stack.enter_context(on_stop(lambda _: sampler.stop()))
        recorder = Recorder(record)
        for window in stack.enter_context(closing(sampler.windows(seconds or USUAL_SECONDS))):
            sampler.suspects = {each.pid for each in diagnose(window)[0] if each.pid}
            if window.seconds >= 1 or "ended" in window.gaps or not sampler.stopped:
                recorder.add(window)
            elif not recorder.lines:  # too short to judge, and kept only because it is all there is
                recorder.add(replace(window, gaps=[*window.gaps, "too_short"]))
    return summarise(recorder.entries(), recorded=record is not None)
