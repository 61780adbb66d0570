"""The lost region comes back. It must take no write, and gives up the orders that only it has."""

import json

from dallah.cluster.drills.forms import form_with
from dallah.cluster.drills.goods import STEADY
from dallah.cluster.drills.record import Record
from dallah.cluster.drills.scene import Scene, Unmet
from dallah.cluster.drills.visitor import Visitor
from dallah.cluster.local.database import Bouncer
from dallah.cluster.local.region_parts import HomePrimary
from dallah.cluster.local.regions import TwoRegions
from dallah.cluster.local.shop import Instance

_INVOICES = "SELECT coalesce(json_object_agg(number, order_id), '{}') FROM invoices_invoice"


def bring_home_back(scene: Scene, regions: TwoRegions) -> None:
    old, instance = regions.the(HomePrimary), regions.the(Instance)
    scene.note("The home region comes back, at first with no link")
    for server in (old, regions.the(Bouncer), instance):
        server.start()
    refused = _refuses_writes(scene, old, instance)
    # One whose commit was still waiting for the standby was never seen, and so never issued.
    there = {n: pk for n, pk in old.sql(_INVOICES).items() if pk in scene.merchant.invoiced}
    here = regions.standby.sql(_INVOICES)
    twice = [number for number in here if there.get(number, here[number]) != here[number]]
    scene.expect(not twice, "An invoice number was issued in both regions.")
    lost = len(there.items() - here.items())
    scene.report("invoices_lost_with_region", "Invoices lost with it", lost)
    scene.expect(not (lost and regions.synchronous), "Invoices were lost with the region.")
    if not refused:
        raise Unmet("The old primary took a write.")
    scene.note("The link comes back")
    regions.link.start()
    scene.until(
        lambda: old.sql("SELECT current_setting('dallah.superseded', true)") == "on",
        30,
        "The old primary did not learn of the promotion",
    )
    scene.expect(_refuses_writes(scene, old, instance), "The old primary then took a write.")
    if not regions.synchronous:
        scene.note("`dallah copy-back` fetches the orders that only it has")
        command = ("copy-back", str(regions.home_from_standby), "--json")
        copied = json.loads(regions.console.dallah(*command, fine=(0, 1))).get("copied", ())
        scene.report("orders_copied_back", "Orders copied back", len(copied))


def _refuses_writes(scene: Scene, old: HomePrimary, instance: Instance) -> bool:
    import psycopg

    try:
        with old.connect() as database:  # as the superuser, who insists
            database.execute("BEGIN READ WRITE; UPDATE store_store SET id = id; COMMIT")
    except (psycopg.errors.FeatureNotSupported, psycopg.errors.ReadOnlySqlTransaction):
        url = instance.address.url
        with Visitor(Record(), url) as visitor:  # with a record apart from the shoppers'
            web, visitor.http.timeout = visitor.http, 30
            page = web.get(scene.listing[STEADY[0].sku].path).text
            status = web.post("/cart/add", data=form_with(page, "product")).status_code
        scene.expect(status == 503, f"The old region answered a write with {status}, not 503.")
        return True
    return False
