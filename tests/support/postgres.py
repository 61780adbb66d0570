"""A real PostgreSQL in a temporary folder."""

import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.ports import free_port


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if not initdb:
        raise RuntimeError("PostgreSQL is missing: install Debian's or conda-forge's postgresql.")
    return Path(initdb).resolve().parent


class Postgres:
    # No fsync: the tests crash PostgreSQL, never the machine, so what it wrote is kept.
    options = "-F"
    programs = None  # a folder, in place of the newest that is installed

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="dallah-postgres-"))
        self._databases = 0
        self._as_user = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid}

    def _run(self, program, *arguments):
        done = subprocess.run(
            [(self.programs or _programs()) / program, "-D", self.folder / "data", *arguments],
            cwd=self.folder,
            capture_output=True,
            text=True,
            **self._as_user,
        )
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        if not (self.folder / "data").exists():
            self._run("initdb", "-U", "dallah", "-A", "trust", "-E", "UTF8", "--locale=C", "-N")
        options = f"{self.options} -p {self.port} -h 127.0.0.1 -k {self.folder}"
        self._run("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def crash(self):
        """Stop with no checkpoint, so that the next start has to recover from the log."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def remove(self):
        if (self.folder / "data" / "postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self.folder)

    def url(self, database):
        return f"postgresql://dallah@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        import psycopg

        self._databases += 1
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE shop{self._databases}")
            # So that recovering from a test's crash does not replay all the tests before it.
            connection.execute("CHECKPOINT")
        return self.url(f"shop{self._databases}")
