"""Finds the PostgreSQL that a process is connected to, and how to log in to it.

The process's settings are untrusted and hold secrets. So the doctor connects only to an address
that the process itself is connected to, takes nothing from them but the login, never sends its own
user's passwords, and keeps none of it.
"""

import os
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from dallah.capacity.doctor.database.probe import Probe
from dallah.capacity.doctor.sampling.peer_names import Backend
from dallah.capacity.errors import UsageError
from dallah.capacity.proc import cmdline, environ
from dallah.capacity.proc.files import folder_of, read_bytes
from dallah.capacity.proc.net import Address
from dallah.capacity.proc.sock_diag import namespace_of

MOST_LOGINS = 2  # each failure is a line in the server's log
LARGEST_ENV_FILE = 2**16
_URL = re.compile(r"postg(?:res|resql|is)(?:\+\w+)?://\S+")
_PAIR = re.compile(r"(\w+)=('[^']*'|[^\s;]+)")
_ASSIGNMENT = re.compile(r"""(?m)^\s*(?:export )?(\w+)\s*=\s*(["']?)(.*?)\2\s*$""")
_PREFIXES = ("PG", "POSTGRES_", "DB_", "DATABASE_")
_SUFFIXES = {
    "user": ("USER", "USERNAME"),
    "password": ("PASSWORD", "PASS"),
    "dbname": ("DATABASE", "DB", "NAME"),
    "port": ("PORT",),
}

Login = dict[str, str]


class FoundDatabase:
    """Samples the first database that can be entered. `gap` says why there is none."""

    def __init__(self, root: Path, stack: ExitStack) -> None:
        self.root, self.stack = root, stack
        self.probe: Probe | None = None
        self.address: Address | None = None
        self.gap: str | None = None

    def consider(
        self, pids: Sequence[int], address: Address, backend: Backend | None, *, known: bool
    ) -> None:
        """Try one peer of an application. It is `known` if it is certainly PostgreSQL."""
        settings = {name: v for pid in pids for name, v in _settings(self.root, pid).items()}
        logins = logins_for(settings, address, backend, known=known)
        if not (logins or known):
            return
        if not (find_spec("psycopg") or find_spec("psycopg2")):
            self.gap = "database_driver"
            return
        self.gap = "database_login"
        local = not address.port or address.host.startswith(("127.", "::1"))
        if local and namespace_of(pids[0]) != namespace_of(os.getpid()):
            return  # here that address is some other server's, which must not get the password
        for login in logins[:MOST_LOGINS]:
            with suppress(UsageError):
                self.probe = self.stack.enter_context(Probe(_connection_string(login, address)))
                self.address, self.gap = address, None
                return


def _settings(root: Path, pid: int) -> dict[str, str]:
    process = Path(folder_of(root, pid))
    found = _assignments(process / "cwd" / ".env")
    if (shops := os.environ.get("DALLAH_SETTINGS_FILE")) and _is_given_to(Path(shops), process):
        found |= _assignments(Path(shops))
    arguments = {f"${n}": each for n, each in enumerate(cmdline.read(root, pid) or ())}
    return found | (environ.read(root, pid) or {}) | arguments


def _is_given_to(file: Path, process: Path) -> bool:
    """True if the process's user or group owns the file and may read it, as the shop's does."""
    try:
        given, runs_as = file.stat(), process.stat()
    except OSError:
        return False
    to_group = given.st_gid == runs_as.st_gid and given.st_mode & stat.S_IRGRP
    return given.st_uid == runs_as.st_uid or bool(to_group)


def _assignments(file: Path) -> dict[str, str]:
    with suppress(OSError):
        # A link could lead a doctor that runs as root to a file that the process may not read.
        if not file.is_symlink() and file.is_file() and file.stat().st_size <= LARGEST_ENV_FILE:
            text = (read_bytes(str(file)) or b"").decode(errors="replace")
            return {name: value for name, _, value in _ASSIGNMENT.findall(text)}
    return {}


def logins_for(
    settings: Mapping[str, str], address: Address, backend: Backend | None, *, known: bool
) -> list[Login]:
    """Return the logins that may be the one in use for that address, the likeliest first."""
    port = str(address.port or address.host.rpartition(".")[2])
    logins = [each for each in _logins(settings) if each.get("port", "5432") == port]
    if known and not logins:  # a pooler or a container may map one port to another
        logins = list(_logins(settings))[:1] if backend is None else []
    if backend:
        session = {"user": backend.role, "dbname": backend.database}
        same = [each for each in logins if each.get("user", backend.role) == backend.role]
        logins = [each | session for each in same or [{}]]
    elif not known:
        logins = [each for each in logins if "port" in each and "url" in each]
    logins.sort(key=lambda each: each.get("host") != address.host)
    return [each for n, each in enumerate(logins) if each not in logins[:n]]


def _logins(settings: Mapping[str, str]) -> Iterator[Login]:
    password = {"password": settings["PGPASSWORD"]} if "PGPASSWORD" in settings else {}
    for value in settings.values():
        if url := _URL.search(value):
            with suppress(ValueError):
                parts = urlsplit(url[0])
                given = {
                    "user": parts.username,
                    "password": parts.password,
                    "host": parts.hostname,
                    "port": str(parts.port or ""),
                    "dbname": parts.path[1:],
                    "url": "yes",
                }
                login = {name: unquote(each) for name, each in given.items() if each}
                yield password | login | dict(parse_qsl(parts.query))
        elif "dbname=" in value and not value.startswith("mysql:"):  # libpq's other form, or PDO's
            yield password | {name: each.strip("'") for name, each in _PAIR.findall(value)}
    for prefix in _PREFIXES:
        login = {
            name: settings[prefix + suffix]
            for name, suffixes in _SUFFIXES.items()
            for suffix in suffixes
            if prefix + suffix in settings
        }
        if "user" in login:
            yield login


def _connection_string(login: Login, address: Address) -> str:
    options = {name: login.get(name, "") for name in ("user", "password", "dbname")}
    if address.port:
        options |= {"host": address.host, "hostaddr": address.host, "port": str(address.port)}
    else:
        folder, _, port = address.host.rpartition("/.s.PGSQL.")
        options |= {"host": folder, "hostaddr": "", "port": port}
    strict = login.get("sslmode", "").startswith(("require", "verify"))
    options |= {"sslmode": "require" if strict else "prefer", "passfile": f"{os.devnull}/none"}
    quoted = {name: re.sub(r"(['\\])", r"\\\1", value) for name, value in options.items()}
    return " ".join(f"{name}='{value}'" for name, value in quoted.items())
