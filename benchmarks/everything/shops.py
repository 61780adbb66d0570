"""The generated shops, which are kept from one run to the next, and the copies that runs use."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from benchmarks.commits import HERE
from tests.support.postgres import Postgres

IN_SHOP = [sys.executable, "-m", "benchmarks.everything.in_shop"]


class Size(NamedTuple):
    products: int
    orders: int


class Opened(NamedTuple):
    folder: Path
    env: dict[str, str]
    postgres_pid: int | None


class KeptPostgres(Postgres):
    def __init__(self, programs: Path, folder: Path) -> None:
        super().__init__()
        if not folder.exists():
            shutil.move(self.folder, folder)
            os.chown(folder, self._as_user.get("user", -1), self._as_user.get("group", -1))
        else:
            self.folder.rmdir()
        self.programs, self.folder = programs, folder

    @property
    def pid(self) -> int:
        return int((self.folder / "data/postmaster.pid").read_text().split()[0])

    def stop(self) -> None:
        self._run("pg_ctl", "stop", "-w", "-m", "fast")


@contextmanager
def working_copy(size: Size, home: Path, programs: Path | None, *, fresh: bool) -> Iterator[Opened]:
    """Open a copy of a shop. It uses SQLite unless `programs` gives PostgreSQL's.

    The shop is generated or migrated first if it needs that. The last run's copy is used again
    unless `fresh` is set.
    """
    kept = home / "-".join(["postgresql" if programs else "sqlite", *map(str, size)])
    copy, made = kept.with_name(f"{kept.name}-copy"), kept / "made"
    if not made.exists():
        print(f"Generating a shop in {kept}", file=sys.stderr, flush=True)
        shutil.rmtree(kept, ignore_errors=True)
        kept.mkdir(parents=True)
        _run_in(kept, programs, "generate", *size)
        made.write_text(_schema())
        fresh = True
    elif made.read_text() != _schema():
        _run_in(kept, programs, "migrate")
        shutil.rmtree(kept / "data/snapshots", ignore_errors=True)  # from before the upgrade
        made.write_text(_schema())
        fresh = True
    if fresh or not (copy / "copied").exists():
        shutil.rmtree(copy, ignore_errors=True)
        subprocess.run(["cp", "-a", kept, copy], check=True)  # noqa: S603, S607 (it keeps owners)
        (copy / "copied").touch()
    with _opened(copy, programs) as opened:
        yield opened


def _schema() -> str:
    names = sorted(str(each.relative_to(HERE)) for each in HERE.glob("src/**/migrations/*.py"))
    return sha256(" ".join(names).encode()).hexdigest()


def _run_in(folder: Path, programs: Path | None, *arguments: object) -> None:
    with _opened(folder, programs) as shop:
        command = [*IN_SHOP, *map(str, arguments)]
        subprocess.run(command, cwd=folder, env=shop.env, check=True)  # noqa: S603


@contextmanager
def _opened(folder: Path, programs: Path | None) -> Iterator[Opened]:
    env = {k: v for k, v in os.environ.items() if not k.startswith(("DALLAH_", "DJANGO_"))}
    env |= {"PYTHONPATH": f"{HERE / 'src'}:{HERE}", "DALLAH_DATA": str(folder / "data")}
    env |= {"DALLAH_RATE_LIMITS": "off"}
    if not programs:
        yield Opened(folder, env, None)
        return
    is_new = not (folder / "postgresql").exists()
    postgres = KeptPostgres(programs, folder / "postgresql")
    postgres.start()
    try:
        url = postgres.new_database() if is_new else postgres.url("shop1")
        yield Opened(folder, env | {"DALLAH_DATABASE_URL": url}, postgres.pid)
    finally:
        postgres.stop()
