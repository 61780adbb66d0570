"""A replica that falls behind or dies, and a primary that crashes."""

import time
from collections.abc import Callable
from functools import partial

from dallah.cluster.drills.goods import STEADY
from dallah.cluster.drills.record import Kind
from dallah.cluster.drills.scene import Drill, Scene, layout_with
from dallah.cluster.drills.scripts.optional_part import kill_and_restart, see_it_rise
from dallah.cluster.drills.visitor import Visitor
from dallah.cluster.local.database import Primary, Replica
from dallah.cluster.local.layout import Part
from dallah.cluster.local.shop import Instance

OUTAGE_SECONDS = 4
# Counted by each server for itself, so on a replica these are the reads that it answered.
_CATALOG_READS = """
SELECT coalesce(sum(seq_scan + coalesce(idx_scan, 0)), 0)
FROM pg_stat_user_tables WHERE relname = 'catalog_variant'
"""
_LAG = "SELECT extract(epoch FROM now() - pg_last_xact_replay_timestamp())"


def lag_replica(scene: Scene) -> None:
    replica = scene.cluster.the(Replica)
    _see_it_read(scene, replica)
    with scene.fault("The replica stops applying changes, and still answers"):
        replica.sql("SELECT pg_wal_replay_pause()")
        scene.hold(7)
        lag = replica.sql(_LAG) or 0
        scene.expect(lag > 5, "The replica did not fall behind.")
        replica.sql("SELECT pg_wal_replay_resume()")
    scene.note(f"The replica, {lag:.0f} s behind, catches up")
    _see_it_read(scene, replica)
    scene.note("The shop reads from it again")


def kill_replica(scene: Scene) -> None:
    replica = scene.cluster.the(Replica)
    read = partial(_see_it_read, scene, replica)
    kill_and_restart(scene, replica, "The replica", "The replica crashes", read)
    scene.note("The shop reads from it again")


def _see_it_read(scene: Scene, replica: Replica) -> None:
    complaint = "The shop read nothing from the replica"
    see_it_rise(scene, lambda: replica.sql(_CATALOG_READS), complaint)


def restart_database(scene: Scene) -> None:
    primary, record = scene.cluster.the(Primary), scene.record
    with Visitor(record, scene.cluster.url) as visitor:

        def open_steady_pages(kind: Kind) -> None:
            for good in STEADY:
                scene.browsing(visitor).product_page(good.sku, kind)

        open_steady_pages(Kind.PAGE)
        with scene.fault("PostgreSQL crashes", excuses=(Kind.PAGE, Kind.WRITE)):
            primary.kill()
            try:
                _repeat(lambda: open_steady_pages(Kind.CACHED), OUTAGE_SECONDS)
            finally:
                scene.note("PostgreSQL starts again, and recovers from its log")
                primary.start()
            for instance in scene.cluster.all(Instance):
                _see_it_ready(scene, instance)
    scene.note("Every instance is ready again")
    refused = any(each.is_clean_refusal for each in record.exchanges)
    scene.expect(refused, "No request met the outage.")
    scene.hold(2)


def _repeat(step: Callable[[], None], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        step()
        time.sleep(0.3)


def _see_it_ready(scene: Scene, instance: Instance) -> None:
    complaint = f"{instance.name} did not find the database again"
    scene.until(lambda: instance.answers_http(f"{instance.address.url}/ready"), 20, complaint)


DRILLS = [
    Drill(
        "lag-replica",
        "Let the read replica fall behind, then catch up.",
        lag_replica,
        layout_with(Part.REPLICA),
    ),
    Drill(
        "kill-replica",
        "Crash the read replica, then start it.",
        kill_replica,
        layout_with(Part.REPLICA),
    ),
    Drill(
        "restart-database",
        "Crash PostgreSQL, while cached pages go on.",
        restart_database,
        layout_with(),
    ),
]
