"""Finds every route, command and job of the product, and gives each its name as a target."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote, urlsplit

import typer
from django.test import RequestFactory
from django.urls import URLPattern, URLResolver, get_resolver, resolve
from django_tasks.base import Task

import dallah
from dallah.cli.main import app
from dallah.web.api.routes import api
from tests.web.form_routes import READ_ONLY


def all_targets() -> set[str]:
    return {*routes(), *commands(), *(f"job {name}" for name in jobs())}


def routes() -> Iterator[str]:
    """Yield names like `GET /products/{slug}`. The English pages share the Arabic ones' views."""
    paths = api.get_openapi_schema()["paths"]
    for path, operations in paths.items():
        yield from (f"{method.upper()} {path}" for method in operations)
    for route, pattern in patterns():
        if (path := _path_of(route)) not in paths:
            yield from (f"{method} {path}" for method in _methods(path, pattern))


def back_office_paths() -> dict[str, str]:
    """Return each back-office route's path by its name."""
    named = ((each.name, _path_of(route)) for route, each in patterns())
    return {name: path for name, path in named if name and path.startswith("/admin/")}


def patterns(
    resolver: URLResolver | None = None, start: str = ""
) -> Iterator[tuple[str, URLPattern]]:
    for each in (resolver or get_resolver()).url_patterns:
        if isinstance(each, URLResolver):
            yield from patterns(each, f"{start}{each.pattern}")
        else:
            yield f"{start}{each.pattern}", each


def target_of(method: str, url: str) -> str:
    return f"{method} {_path_of(resolve(unquote(urlsplit(url).path)).route)}"


def path_from(route: str) -> str:
    """Write a route's parameters as the API's schema does, whether it is a path or a regex."""
    route = re.sub(r"\(\?P<(\w+)>[^()]*?(\\\.\w+)?\)", r"<\1>\2", route)
    route = re.sub(r"\(\?:.*?\)\?|[\\^$]", "", route)
    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)


def _path_of(route: str) -> str:
    return path_from(route.removeprefix("en/"))


def _methods(path: str, pattern: URLPattern) -> list[str]:
    # A test of the forms holds `READ_ONLY` to the truth. The courier's page takes an upload.
    if (pattern.name or path[1:]) in READ_ONLY - {"courier"}:
        return ["GET"]
    if path.startswith("/admin/"):
        return ["GET", "POST"]
    if path.startswith("/api/"):  # its schema, and its root
        return ["GET"]
    arguments = dict.fromkeys(pattern.pattern.regex.groupindex, "")
    refusal = pattern.callback(RequestFactory().options("/"), **arguments)
    allowed = refusal.get("Allow", "GET")
    return [method for method in ("GET", "POST") if method in allowed]


def commands(group: object = None, start: str = "dallah") -> Iterator[str]:
    group = group or typer.main.get_command(app)
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if hasattr(command, "list_commands"):
            yield from commands(command, f"{start} {name}")
        else:
            yield f"{start} {name}"


def jobs() -> dict[str, Task]:
    """Return every `@task` by its function's name."""
    root, found = Path(dallah.__file__).parent, {}
    for file in sorted(root.rglob("*.py")):
        if "django_tasks" in file.read_text():
            name = ".".join(file.relative_to(root.parent).with_suffix("").parts)
            tasks = [each for each in vars(import_module(name)).values() if isinstance(each, Task)]
            for task in tasks:
                if found.setdefault(task.name, task).module_path != task.module_path:
                    raise ValueError(f"Two jobs are named {task.name}.")
    return found
