"""Losing the parts of which a smaller shop has only one: the primary, and the balancer."""

import os
import signal
import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import cast

from dallah.cluster.drills.buying import order_by_api
from dallah.cluster.drills.goods import STEADY
from dallah.cluster.drills.record import Kind
from dallah.cluster.drills.scene import Drill, Scene, Unmet, layout_with
from dallah.cluster.drills.visitor import GaveUp, Visitor
from dallah.cluster.local.floating import FloatingCluster, Keepalived
from dallah.cluster.local.patroni import Patroni, PatroniCluster, Router
from dallah.cluster.local.shop import Instance
from dallah.cluster.parts.patroni import LEASE_SECONDS

PRIMARY_SECONDS, BALANCER_SECONDS = 45, 5  # by when orders must flow again
BUYERS_CAUGHT = 4
_SENDERS = "SELECT array_agg(pid) FROM pg_stat_replication"
_JOBS_DONE = "SELECT count(*) FROM outbox_job WHERE state = 'done'"
_ANY = (Kind.PAGE, Kind.FILE, Kind.WRITE)


def kill_primary(scene: Scene) -> None:
    cluster = cast(PatroniCluster, scene.cluster)
    router, old = cluster.the(Router), _leader(cluster)
    event = f"{old.name}, the primary, stops sending its log, with orders under way"
    _open_steady_pages(scene, Kind.PAGE)
    # Silent, since HAProxy tries an uncached page again while the instances wait for a connection.
    with scene.fault(event, excuses=(Kind.PAGE, Kind.WRITE), is_silent=True):
        _strand_orders(scene, old)
        scene.note(f"{old.name} dies: kill -9 of Patroni, and PostgreSQL crashes")
        died = scene.record.now()
        old.kill()
        looking = threading.Thread(target=_keep_opening_cached_pages, args=[scene], daemon=True)
        looking.start()
        gap = _gap_since(scene, died, PRIMARY_SECONDS)
        looking.join()
        new = _leader(cluster)
        scene.note(f"{new.name} is the primary, and has taken an order")
        scene.report("gap_seconds", "Orders flowed after", gap, "s")
        for instance in cluster.all(Instance):
            _see_it_ready(scene, instance)
    done = router.sql(_JOBS_DONE)
    scene.note(f"Every instance has reconnected. {old.name} starts again")
    returned = scene.record.now()
    old.launch()
    scene.until(
        lambda: router.answers() and old.timeline() == new.timeline(),
        90,
        f"{old.name} did not come back as a standby",
    )
    scene.report("rejoin_seconds", "A standby again after", scene.record.now() - returned, "s")
    scene.note(f"{old.name} has dropped what only it had, and is a standby")
    scene.until(lambda: router.sql(_JOBS_DONE) > done, 30, "The worker did not reconnect")


def _strand_orders(scene: Scene, primary: Patroni) -> None:
    """The worst moment to die: it has commits that no standby has. None may be acknowledged."""
    for sender in primary.sql(_SENDERS):
        os.kill(sender, signal.SIGSTOP)
    frozen_at = primary.sql("SELECT pg_current_wal_flush_lsn()")
    for _ in range(BUYERS_CAUGHT):
        scene.crowd.add_buyer(scene.cluster.url)
    time.sleep(2)
    has_more = f"SELECT pg_current_wal_flush_lsn() > '{frozen_at}'"
    scene.expect(primary.sql(has_more), "The primary died with nothing that its standbys lacked.")


def _open_steady_pages(scene: Scene, kind: Kind) -> None:
    with Visitor(scene.record, scene.cluster.url) as visitor:
        for good in STEADY:
            scene.browsing(visitor).product_page(good.sku, kind)


def _keep_opening_cached_pages(scene: Scene) -> None:
    """For most of the lease, in which there can be no primary."""
    deadline = time.monotonic() + LEASE_SECONDS * 3 / 4
    with suppress(GaveUp):  # the record has it
        while time.monotonic() < deadline:
            _open_steady_pages(scene, Kind.CACHED)
            time.sleep(1)


def _leader(cluster: PatroniCluster) -> Patroni:
    if (leader := cluster.leader()) is None:
        raise Unmet("No member is the primary.")
    return leader


def _see_it_ready(scene: Scene, instance: Instance) -> None:
    complaint = f"{instance.name} did not find the new primary"
    scene.until(lambda: instance.answers_http(f"{instance.address.url}/ready"), 20, complaint)


def kill_balancer(scene: Scene) -> None:
    gaps = {"process": _lose_the_process(scene), "machine": _lose_the_machine(scene)}
    scene.report("gap_seconds", "Orders flowed after", max(gaps.values()), "s, at worst")
    for lost, gap in gaps.items():
        scene.report(f"{lost}_gap_seconds", f"With the {lost} lost", gap, "s")


def _lose_the_process(scene: Scene) -> float:
    holder = _holder(scene)
    event = f"kill -9 of {holder.balancer.name}, whose machine has the address"
    with scene.fault(event, excuses=_ANY, is_silent=True):
        died = scene.record.now()
        holder.balancer.kill()
        gap = _see_it_move(scene, holder, died)
    holder.balancer.start()
    _see_it_stand_by(scene, holder)
    return gap


def _lose_the_machine(scene: Scene) -> float:
    holder = _holder(scene)
    machine = holder.machine
    event = f"{machine.name}, which has it now, loses power"
    with scene.fault(event, excuses=_ANY, is_silent=True):
        died = scene.record.now()
        machine.unplug()  # first, so that nobody is told: no reset, and no farewell
        holder.kill()
        holder.balancer.kill()
        machine.forget_the_address()
        gap = _see_it_move(scene, holder, died)
    machine.plug_in()
    holder.balancer.start()
    holder.log.write_text("")
    _see_it_stand_by(scene, holder.start())
    return gap


def _holder(scene: Scene) -> Keepalived:
    holders = cast(FloatingCluster, scene.cluster).holders()
    if len(holders) != 1:
        raise Unmet(f"{len(holders)} machines have the floating address.")
    return holders[0]


def _see_it_move(scene: Scene, old: Keepalived, died: float) -> float:
    gap = _gap_since(scene, died, BALANCER_SECONDS)
    new = _holder(scene)
    scene.expect(new is not old, "The address did not move.")
    scene.note(f"{new.machine.name} has the address, and has taken an order")
    return gap


def _see_it_stand_by(scene: Scene, returning: Keepalived) -> None:
    name = returning.machine.name
    scene.until(returning.is_standing_by, 30, f"{name} did not come back")
    scene.note(f"{name} is back, and stands by")
    scene.hold(3)
    scene.expect(_holder(scene) is not returning, f"{name} took the address back.")


def _gap_since(scene: Scene, died: float, most: int) -> float:
    """Until an order that was first sent after the death is acknowledged."""
    complaint = f"Orders did not flow again within {most} s"
    with Visitor(scene.record, scene.cluster.url) as buyer:
        try:
            order_by_api(buyer, {STEADY[0].sku: 1})
        except GaveUp:
            raise Unmet(f"{complaint}.") from None
    gap = scene.record.now() - died
    scene.expect(gap <= most, f"{complaint}, but after {gap:.1f} s.")
    return gap


DRILLS = [
    Drill(
        "kill-primary",
        "Kill the primary of three databases, while it has orders that they lack.",
        kill_primary,
        replace(layout_with(), kind=PatroniCluster),
    ),
    Drill(
        "kill-balancer",
        "Kill the HAProxy that has the shop's address, then the other's whole machine.",
        kill_balancer,
        replace(layout_with(), kind=FloatingCluster),
    ),
]
