"""What waiting for the standby region adds to a checkout."""

import time
from statistics import median

from dallah.cluster.drills.buying import order_by_api
from dallah.cluster.drills.goods import STEADY
from dallah.cluster.drills.scene import Scene
from dallah.cluster.drills.visitor import Visitor
from dallah.cluster.local.database import Primary

ROUNDS, ORDERS_IN_A_ROUND = 5, 5


def time_checkouts(scene: Scene, primary: Primary) -> None:
    """With the wait and without it by turns, so that a busy moment falls on both."""
    took: dict[bool, list[float]] = {False: [], True: []}
    with Visitor(scene.record, scene.cluster.url) as buyer:
        for waits in [False, True] * ROUNDS:
            _set_waiting(scene, primary, waits)
            for _ in range(ORDERS_IN_A_ROUND):
                buyer.become_someone_else()
                began = time.monotonic()
                order_by_api(buyer, {STEADY[2].sku: 1})
                took[waits].append(1000 * (time.monotonic() - began))
    without, waiting = (round(median(took[waits]), 1) for waits in (False, True))
    scene.report("checkout_ms_asynchronous", "A checkout, asynchronous", without, "ms")
    scene.report("checkout_ms_synchronous", "A checkout, synchronous", waiting, "ms")
    scene.report("checkout_ms_added", "Synchronous copying adds", waiting - without, "ms")


def _set_waiting(scene: Scene, primary: Primary, waits: bool) -> None:
    """Waiting is what its own file says."""
    setting = "synchronous_standby_names"
    primary.sql(f"ALTER SYSTEM RESET {setting}" if waits else f"ALTER SYSTEM SET {setting} = ''")
    primary.sql("SELECT pg_reload_conf()")
    counted = "SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'"
    scene.until(lambda: primary.sql(counted) == waits, 20, "PostgreSQL did not take the setting")
