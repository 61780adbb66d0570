"""Losing a part that the shop can do without, and must find again by itself."""

from collections.abc import Callable

from dallah.cluster.drills.scene import Scene
from dallah.cluster.local.database import Replica
from dallah.cluster.local.services import Meilisearch


def kill_and_restart(
    scene: Scene,
    part: Replica | Meilisearch,
    name: str,
    fault: str,
    see_it_used: Callable[[], None],
) -> None:
    see_it_used()
    with scene.fault(fault):
        part.kill()
        scene.hold(6)
    scene.note(f"{name} starts again")
    part.start()
    see_it_used()


def see_it_rise(scene: Scene, count: Callable[[], int], otherwise: str) -> None:
    before = count()
    scene.until(lambda: count() > before, 45, otherwise)
