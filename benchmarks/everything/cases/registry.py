"""Every case in the order in which they run, and the reason for each target that has none."""

from benchmarks.everything.cases import api, back_office, commands, jobs, pages, storefront
from benchmarks.everything.cases.base import Case, Request, ShopScene
from benchmarks.everything.discovery import all_targets, target_of

_PLANS = (
    "connections",
    "gunicorn",
    "uvicorn",
    "php-fpm",
    "nginx",
    "node",
    "go",
    "jvm",
    "workers",
    "dallah",
)
_NO_SHOP = (
    *(f"plan {name}" for name in _PLANS),
    *("doctor", "host", "watch", "estimate", "lab", "cluster up", "cluster drill"),
    *("deploy compose", "deploy kubernetes", "deploy systemd"),
)
_GROUPED_REASONS = {
    "It needs no shop.": [f"dallah {name}" for name in _NO_SHOP],
    "It is a benchmark itself.": ["dallah loadtest"],
    "It needs a shop with no owner yet.": ["dallah deploy owner-link"],
    "It needs an alert channel, and reads no shop data.": [
        "dallah deploy test-alert",
        "job send_test_alert",
    ],
    "It rebuilds the order tables; `benchmarks.huge_tables` times that.": [
        f"dallah db {name}" for name in ("status", "partition", "archive", "shard")
    ],
    "It needs a second database.": [
        *("dallah move", "dallah copy-back", "dallah region status", "dallah region promote")
    ],
    "It needs an S3 bucket.": ["dallah move-files", "dallah region copy-files"],
    "It needs a CDN.": ["job purge_cdn", "job repeat_cdn_purge"],
    "It needs Meilisearch.": ["job feed_meilisearch"],
    "It needs a WooCommerce shop to read.": ["job download_from_woocommerce"],
    "It needs a restored shop that shares an S3 bucket.": ["job delete_held_file"],
    "It only sends a stored file.": ["GET /admin/backups/{name}/"],
    "It runs `dallah doctor` on the machine for ten seconds.": [
        *("GET /admin/health/examine/", "POST /admin/health/examine/")
    ],
    "It only answers WhatsApp's check of the address.": ["GET /messages/webhooks/{code}"],
    "It always answers 404.": ["GET /api/v1/"],
}
REASONS = {target: why for why, targets in _GROUPED_REASONS.items() for target in targets}


def all_cases() -> list[Case]:
    """The audit comes first and then what only reads, since writing leaves traces."""
    listed = (*pages.storefront(), *pages.api(), *pages.back_office(), *pages.more_back_office())
    found = [*map(_page_case, listed)]
    for module in (storefront, api, back_office, jobs, commands):
        found += module.cases()
    by_name = {case.name: case for case in reversed(found)}
    unique = [case for case in found if by_name[case.name] is case]
    return sorted(unique, key=lambda case: (case.name != commands.AUDIT, case.writes))


def not_measured() -> dict[str, str]:
    """Return the reason for each target that has no case. It is empty if none was given."""
    covered = {target for case in all_cases() for target in case.targets}
    return {target: REASONS.get(target, "") for target in sorted(all_targets() - covered)}


def _page_case(page: pages.Page) -> Case:
    def prepare(s: ShopScene) -> list[Request]:
        client = s.owner if page.path.startswith("/admin/") else s.visitor
        client = s.api if "/staff/" in page.path else client
        return [Request(client, "GET", page.path, shows=page.shows)]

    return Case((target_of("GET", page.path),), prepare, page.name, writes=False)
