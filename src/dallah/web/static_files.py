"""Copying stylesheets, scripts and fonts into the data folder, hashed and compressed."""

import json
from hashlib import blake2b
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.management import call_command

from dallah.infra.data_folder import folder_lock, write_whole

_UNUSED = ["admin", "*.md"]  # the back office has its own styles, and none of Django's
_MANIFEST = "staticfiles.json"


def collect_static_files() -> None:
    """Does nothing when the sources are the ones already collected."""
    digest = blake2b(digest_size=16)
    sources = {
        path: Path(storage.path(path)).stat()
        for finder in get_finders()
        for path, storage in finder.list(_UNUSED)
    }
    for path, stat in sorted(sources.items()):
        digest.update(f"{path} {stat.st_size} {stat.st_mtime_ns}".encode())
    stamp = Path(settings.STATIC_ROOT).with_suffix(".stamp")
    with folder_lock():
        if not stamp.exists() or stamp.read_bytes() != digest.digest():
            previous = _collected()
            call_command("collectstatic", verbosity=0, interactive=False, ignore_patterns=_UNUSED)
            # The previous release's stay, for pages that are still open or in a CDN.
            if previous and (current := _collected()) != previous:
                _keep_only(current | previous)
            write_whole(stamp, digest.digest())


def _collected() -> set[str]:
    """The last collection's names, with and without their hashes."""
    try:
        paths = json.loads((Path(settings.STATIC_ROOT) / _MANIFEST).read_bytes())["paths"]
    except (FileNotFoundError, ValueError):
        return set()
    return {_MANIFEST, *paths, *paths.values()}


def _keep_only(names: set[str]) -> None:
    root = Path(settings.STATIC_ROOT)
    for path in root.rglob("*"):
        name = path.relative_to(root).as_posix()
        if (
            path.is_file()
            and not {name, name.removesuffix(".gz"), name.removesuffix(".br")} & names
        ):
            path.unlink()
