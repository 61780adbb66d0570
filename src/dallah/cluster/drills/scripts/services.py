"""Losing a worker, the search engine, or the files."""

from contextlib import suppress
from functools import partial

from dallah.cluster.drills.browsing import files_in
from dallah.cluster.drills.goods import LAUNCH, STEADY
from dallah.cluster.drills.merchant import become_owner, upload_picture
from dallah.cluster.drills.record import Kind, Outcome
from dallah.cluster.drills.scene import Drill, Scene, layout_with
from dallah.cluster.drills.scripts.optional_part import kill_and_restart, see_it_rise
from dallah.cluster.drills.visitor import GaveUp, Visitor
from dallah.cluster.local.database import Primary
from dallah.cluster.local.layout import Part
from dallah.cluster.local.services import Garage, Mailpit, Meilisearch
from dallah.cluster.local.shop import Instance, Worker

MAIL_THREADS = 4  # of one worker
_MAIL_UNDER_WAY = "SELECT count(*) FROM outbox_job WHERE state = 'running' AND task LIKE '%_buyer'"


def kill_worker(scene: Scene) -> None:
    cluster = scene.cluster
    victim, mailpit, primary = cluster.the(Worker), cluster.the(Mailpit), cluster.the(Primary)
    scene.note("The mail server stalls, so that jobs are caught half done")
    mailpit.freeze()
    try:
        # More than one worker can hold, so the victim has some of them.
        complaint = "The workers did not both take up mail"
        scene.until(lambda: primary.sql(_MAIL_UNDER_WAY) > MAIL_THREADS, 9, complaint)
        victim.kill()
    finally:
        mailpit.thaw()
    with scene.fault(f"kill -9 of {victim.name}, with mail in its hands"):
        owed = {each.email for each in scene.record.purchases if each.outcome == Outcome.PLACED}
        scene.hold(2)
        scene.expect(owed - mailpit.recipients(), "The worker died with no mail unsent.")
        scene.until(lambda: owed <= mailpit.recipients(), 30, "Some buyers got no mail")
    scene.note(f"The other worker has taken its jobs over: all {len(owed)} buyers have their mail")


def kill_search(scene: Scene) -> None:
    engine = scene.cluster.the(Meilisearch)
    searched = partial(see_it_rise, scene, engine.searches, "No search reached Meilisearch")
    kill_and_restart(scene, engine, "Meilisearch", "kill -9 of Meilisearch", searched)
    scene.note("The shop searches with it again")


def add_pictures(scene: Scene) -> None:
    """To some goods that shoppers look at, and to one that they do not."""
    goods = {STEADY[0].sku: "sienna", STEADY[1].sku: "olive", LAUNCH.sku: "teal"}
    with Visitor(scene.record, scene.cluster.url) as owner:
        become_owner(owner, scene.cluster.the(Instance).owner_link() or "")
        for sku, colour in goods.items():
            upload_picture(owner, scene.listing[sku].id, colour)
        scene.until(
            lambda: all(picture_of(scene, owner, sku) for sku in goods),
            60,
            "The uploaded pictures did not appear",
        )


def kill_storage(scene: Scene) -> None:
    garage = scene.cluster.the(Garage)
    with Visitor(scene.record, scene.cluster.url) as visitor:
        known, unseen = (picture_of(scene, visitor, good.sku) for good in (STEADY[0], LAUNCH))

        def loads(picture: str) -> bool:
            with suppress(GaveUp):
                return bool(visitor.get(picture, Kind.FILE).content)
            return False

        loads(known)
        with scene.fault("kill -9 of Garage", excuses=(Kind.FILE,)):
            garage.kill()
            try:
                scene.expect(not loads(unseen), "A picture that nobody had opened needed no S3.")
                for _ in range(3):
                    visitor.get(known, Kind.CACHED)
                    scene.hold(1.5)
            finally:
                scene.note("Garage starts again")
                garage.start()
            scene.until(lambda: loads(unseen), 40, "A picture did not come back")
    scene.note("The picture that was refused loads")


def picture_of(scene: Scene, visitor: Visitor, sku: str) -> str:
    """The product's own, which its page shows before those of other products."""
    own = scene.browsing(visitor).product_page(sku).text.partition('class="buy"')[0]
    return next((url for url in files_in(own) if "/media/" in url), "")


DRILLS = [
    Drill(
        "kill-worker",
        "Kill one of two workers in the middle of sending mail.",
        kill_worker,
        layout_with(Part.MAILPIT, workers=2),
    ),
    Drill(
        "kill-search",
        "Kill Meilisearch, while searches must still find.",
        kill_search,
        layout_with(Part.MEILISEARCH),
    ),
    Drill(
        "kill-storage",
        "Kill the S3 server, while orders and cached pictures go on.",
        kill_storage,
        layout_with(Part.GARAGE, Part.VARNISH),
        prepare=add_pictures,
    ),
]
