"""Other people's servers, for checking what we say about them."""

import os
import shutil
from pathlib import Path


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    found = found or max(Path("/usr/sbin").glob(f"{name}[0-9]*"), default=None)  # php-fpm8.2
    assert found, f"{name} is missing: install it, and put it on PATH."
    return str(found)


def nginx_command(folder, settings):
    files = f"pid {folder}/pid; error_log {folder}/log notice;"
    (folder / "nginx.conf").write_text(f"{files}\n{settings}\n")
    return [program("nginx"), "-p", folder, "-e", folder / "log", "-c", folder / "nginx.conf"]
