"""Adds the findings of the shop on this machine, if any, to `dallah doctor`'s summary."""

import os
import time
from dataclasses import replace
from pathlib import Path

from dallah.capacity.doctor.finding import Unknown
from dallah.capacity.doctor.summary import FindingHistory, Summary
from dallah.capacity.health.advice import advise
from dallah.capacity.health.history import HistoryUnreadable, read_history
from dallah.capacity.redact import printable
from dallah.capacity.wording import gettext_lazy as _


def add_shop_findings(summary: Summary) -> Summary:
    try:
        history = read_history(data_folder(), time.time())
    except HistoryUnreadable as error:
        reason = _(
            "The shop's measurements could not be read ({why}). Run this with {sudo}, or as the "
            "shop's user.",
            why=printable(str(error)),
            sudo="`sudo`",
        )
        return replace(summary, unknown=[*summary.unknown, Unknown("shop", reason)])
    if history is None:
        return summary
    findings, step = advise(history)
    seen = [*map(FindingHistory, findings), *summary.seen]
    return replace(summary, seen=sorted(seen, key=lambda s: -s.finding.severity), next_step=step)


def data_folder() -> Path:
    """Find the data folder as the shop's settings do, but without loading or validating them."""
    folder = os.environ.get("DALLAH_DATA")
    named = os.environ.get("DALLAH_SETTINGS_FILE")
    file = named or ".env"
    if not folder and named and not os.access(named, os.R_OK):
        raise HistoryUnreadable(named)
    if not folder and os.access(file, os.R_OK):
        from dotenv import dotenv_values

        try:
            values = dotenv_values(file, encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError):
            values = {}
        folder = {name.upper(): value for name, value in values.items()}.get("DALLAH_DATA")
    return Path(os.path.expanduser(folder or "dallah-data"))  # noqa: PTH111 (Path's raises on ~typo)
