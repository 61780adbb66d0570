"""Runs `collectstatic` into the data folder at start-up, hashing and compressing the files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from io import StringIO
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.management import CommandError, call_command

from dallah.infra.filesystem.data_folder import folder_lock, write_atomically
from dallah.infra.settings import SetupError

_UNUSED = ["admin", "*.md"]  # the back office has its own styles, and none of Django's
_MANIFEST = "staticfiles.json"


def collect_static_files() -> None:
    """Collect the static files, unless their sources are unchanged since the last time."""
    digest = blake2b(digest_size=16)
    sources = (storage.path(path) for each in get_finders() for path, storage in each.list(_UNUSED))
    for path in sorted(sources):
        with _naming_the_fault():
            stat = Path(path).stat()
        digest.update(f"{path} {stat.st_size} {stat.st_mtime_ns}".encode(errors="replace"))
    stamp = Path(settings.STATIC_ROOT).with_suffix(".stamp")
    with folder_lock():
        if not stamp.exists() or stamp.read_bytes() != digest.digest():
            previous = _collected()
            with _naming_the_fault():
                options = {"interactive": False, "ignore_patterns": _UNUSED, "stderr": StringIO()}
                call_command("collectstatic", verbosity=0, **options)
            # The previous release's files are kept, for pages that are still open or in a CDN.
            if previous and (current := _collected()) != previous:
                _keep_only(current | previous)
            write_atomically(stamp, digest.digest())


@contextmanager
def _naming_the_fault() -> Iterator[None]:
    """Report a theme's missing, unreadable or non-UTF-8 file as a `SetupError`."""
    try:
        yield
    except (ValueError, FileNotFoundError, PermissionError, CommandError) as error:
        if not settings.STATICFILES_DIRS:
            raise
        reason = " ".join(str(error).partition(" with <")[0].split())
        raise SetupError(f"Fix the files in {settings.STATICFILES_DIRS[0]}: {reason}") from None


def _collected() -> set[str]:
    """Return the file names in the current manifest, with and without their hashes."""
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
