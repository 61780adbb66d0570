"""Keeping deleted files until a running backup has read them.

A file is stored before the row that names it commits, and deleted after the commit that lets
go of it. So the files that exist after a database snapshot, with those deleted since just
before it, include every file that the snapshot names.
"""

import errno
import fcntl
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from dallah.infra.data_folder import give_to_owner, opened

HELD = ".held"  # inside the files' folder, so that a rename never crosses disks


@contextmanager
def holding_deletions(root: Path) -> Iterator[None]:
    shutil.rmtree(root / HELD, ignore_errors=True)  # a killed backup's
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, root / HELD, ignore_errors=True)
        try:
            for folder in (root, root / HELD):
                if not folder.exists():
                    folder.mkdir(exist_ok=True)
                    give_to_owner(folder)
            fcntl.flock(stack.enter_context(opened(root / HELD)), fcntl.LOCK_EX)
        except OSError as error:
            # A shop whose disk is full changes nothing, and badly needs a backup to another.
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
        yield


def hold_if_wanted(root: Path, name: str) -> None:
    """Move a file that is about to be deleted out of sight, if a backup is running."""
    with suppress(OSError), opened(root / HELD) as handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            if (root / name).is_file():
                held_path(root, name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).rename(held_path(root, name))


def held_path(root: Path, name: str) -> Path:
    return root / HELD / name


def held_names(root: Path) -> set[str]:
    held = root / HELD
    return {str(path.relative_to(held)) for path in held.rglob("*") if path.is_file()}
