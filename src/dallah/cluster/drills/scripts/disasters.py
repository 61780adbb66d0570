"""Orders deleted by mistake, and a region that is lost."""

from dataclasses import replace

from dallah.cluster.drills.scene import Drill, layout_with
from dallah.cluster.drills.scripts import lost_region, mistake
from dallah.cluster.local.archiving import ArchivingCluster
from dallah.cluster.local.layout import Part
from dallah.cluster.local.regions import SynchronousRegions, TwoRegions

_HOME = layout_with(Part.GARAGE, apps=1)
_ASYNCHRONOUS = Drill(
    "lose-region, asynchronous",
    "",
    lost_region.lose_region,
    replace(_HOME, kind=TwoRegions),
    shoppers=8,
    prepare=lost_region.prepare,
)

DRILLS = [
    Drill(
        "restore",
        "Delete orders by mistake, and copy them back from the moment before.",
        mistake.restore,
        replace(layout_with(), kind=ArchivingCluster),
        prepare=mistake.wait_for_backup,
    ),
    replace(
        _ASYNCHRONOUS,
        name="lose-region",
        summary="Lose the home region and promote the standby, once synchronous and once not.",
        layout=replace(_HOME, kind=SynchronousRegions),
        then=_ASYNCHRONOUS,
        compare=lost_region.the_trade,
    ),
]
