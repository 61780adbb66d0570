"""Copying stylesheets, scripts and fonts into the data folder, hashed and compressed."""

from hashlib import blake2b
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.management import call_command

from dallah.infra.data_folder import folder_lock, write_whole

_UNUSED = ["*/vendor/select2/i18n/*", "*.md"]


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
            call_command("collectstatic", verbosity=0, interactive=False, ignore_patterns=_UNUSED)
            write_whole(stamp, digest.digest())
