"""The home region's link fails, then the region. The standby is promoted, and home comes back."""

import json
import time
from collections.abc import Mapping
from functools import partial
from typing import Any, cast

from dallah.cluster.drills.browsing import files_in
from dallah.cluster.drills.buying import order_by_api
from dallah.cluster.drills.goods import LAUNCH, STEADY
from dallah.cluster.drills.record import Figure, Kind, Outcome
from dallah.cluster.drills.scene import Figures, Scene, Unmet
from dallah.cluster.drills.scripts.checkout_time import time_checkouts
from dallah.cluster.drills.scripts.old_home import bring_home_back
from dallah.cluster.drills.scripts.services import add_pictures, picture_of
from dallah.cluster.drills.visitor import Visitor
from dallah.cluster.local.region_parts import HomePrimary, WaitingWorker
from dallah.cluster.local.regions import TwoRegions
from dallah.cluster.local.server import fetch

CUT_OFF_SECONDS = 2  # a region seldom goes all at once
SECONDS_BETWEEN_ORDERS = 0.2


def prepare(scene: Scene) -> None:
    """Sees the standby serve, before the shoppers come."""
    regions = cast(TwoRegions, scene.cluster)
    add_pictures(scene)
    with Visitor(scene.record, regions.url) as visitor:
        picture = regions.gate.address.url + picture_of(scene, visitor, LAUNCH.sku)
    scene.until(lambda: regions.gate.answers_http(picture), 30, "A picture was not copied")
    with Visitor(scene.record, regions.gate.address.url) as nearby:
        order_by_api(nearby, {STEADY[2].sku: 1})  # which only the home region can take
    if regions.synchronous:
        time_checkouts(scene, regions.the(HomePrimary))


def lose_region(scene: Scene) -> None:
    regions, record = cast(TwoRegions, scene.cluster), scene.record
    refusal = _promote(regions).get("error", {}).get("code")
    if refusal != "other_is_primary":
        raise Unmet("Promotion was not refused while the home region took orders.")
    if not regions.synchronous:
        scene.crowd.go_home()  # their carts and pages would be lost too, which proves nothing
    with (
        scene.fault("The link fails", excuses=(Kind.PAGE, Kind.FILE, Kind.WRITE), is_silent=True),
        scene.crowd.repeating(lambda: _read_from_standby(scene, regions), 0.25, most_at_once=1),
    ):
        buy = partial(_buy_and_pay, scene)
        with scene.crowd.repeating(buy, SECONDS_BETWEEN_ORDERS, most_at_once=12) as buyers:
            scene.hold(1)
            regions.link.freeze()
            invoiced = scene.merchant.invoiced
            before = len(invoiced)
            time.sleep(CUT_OFF_SECONDS)
            if not regions.synchronous:  # on a slow machine for longer, so that something is lost
                scene.until(lambda: len(invoiced) > before + 1, 30, "Home did not sell on")
            scene.note("The home region is lost")
            regions.lose_home()
        lost_at = record.now()
        time.sleep(0.5)  # for the answers that were on their way
        _count_lost(scene, regions)
        _take_over(scene, regions)
        with Visitor(record, regions.url) as buyer:
            scene.merchant.mark_paid(order_by_api(buyer, {STEADY[2].sku: 1}))
        scene.report("seconds_without_orders", "Without orders for", record.now() - lost_at, "s")
        for waiting in buyers:  # their rush is part of the fault
            waiting.join()
    scene.note("The standby region takes orders")
    if not regions.synchronous:
        scene.crowd.reopen()
    regions.console = regions.standby_console
    scene.until(lambda: regions.the(WaitingWorker).is_working, 30, "Its worker did not start")
    scene.hold(1)
    bring_home_back(scene, regions)


def the_trade(asynchronous: Figures) -> Mapping[str, Figure]:
    lost = asynchronous["orders_lost_with_region"]
    return {"orders_lost_asynchronously": Figure("Asynchronous copying lost", lost, "orders")}


def _buy_and_pay(scene: Scene) -> None:
    with Visitor(scene.record, scene.cluster.url) as buyer:
        order = order_by_api(buyer, {STEADY[3].sku: 1})
    scene.merchant.mark_paid(order)


def _read_from_standby(scene: Scene, regions: TwoRegions) -> None:
    """No fault excuses these: it needs nothing from the home region for them."""
    with Visitor(scene.record, regions.gate.address.url) as nearby:
        page = scene.browsing(nearby).product_page(STEADY[0].sku, Kind.CACHED).text
        nearby.get(next(url for url in files_in(page) if "/media/" in url), Kind.CACHED)
        nearby.get(f"/products?min={nearby.number}", Kind.CACHED)  # which no cache can have


def _count_lost(scene: Scene, regions: TwoRegions) -> None:
    placed = {each.reference for each in scene.record.purchases if each.outcome == Outcome.PLACED}
    lost = placed.difference(regions.standby.sql("SELECT array_agg(note) FROM orders_order"))
    scene.report("orders_lost_with_region", "Orders lost with the region", len(lost))
    scene.expect(not (lost and regions.synchronous), "Orders were lost with the region.")


def _take_over(scene: Scene, regions: TwoRegions) -> None:
    page = regions.gate.address.url + scene.listing[LAUNCH.sku].path

    def is_cached() -> bool:
        reply = fetch(page)
        return reply is not None and reply.headers.get("X-Cache") == "HIT"

    scene.until(is_cached, 10, "The standby region cached no page")
    scene.until(lambda: "error" not in _promote(regions), 60, "The standby was not promoted")
    scene.note("`dallah region promote` is done, and the shop's name moves")
    scene.expect(not is_cached(), "A page that was cached before the promotion was served after.")
    regions.point_name_at(regions.gate.address)


def _promote(regions: TwoRegions) -> dict[str, Any]:
    command = ("region", "promote", "--yes", "--json")
    return dict(json.loads(regions.standby_console.dallah(*command, fine=(0, 1))))
