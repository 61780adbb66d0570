"""Promotes a standby region, skipping every number that the lost region may have issued."""

from django.utils import timezone

from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.infra.region.promotion import promoted
from dallah.infra.region.state import Region
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.invoices.zatca.copies import pause_chain
from dallah.shop.recovery.numbers import Numbers, Skips, last_numbers, safety_margin, skip_numbers

LEAST_SKIPPED = 100


def usual_skips(region: Region) -> Skips:
    """Return the default numbers to skip, for the time since the last replicated change."""
    if region.name == "home":
        return Skips(0, 0)
    margin = safety_margin(region.copied_until or timezone.now(), least=LEAST_SKIPPED)
    # A gap in order numbers costs nothing, and one in invoices does.
    return Skips(margin.orders, 0) if region.synchronous else margin


def promote(region: Region, skips: Skips) -> tuple[Numbers, range]:
    """Promote the region. Returns the last replicated numbers and the skipped invoice numbers."""
    with promoted(region):
        copied = last_numbers()
        gap = skip_numbers(skips)
        if skips.invoices or usual_skips(region).invoices:  # so documents may have been lost
            pause_chain()
        purge(EVERYTHING)
        log.record(Action.REGION_PROMOTED, actor=log.COMMAND_LINE)
    return copied, gap.invoices
