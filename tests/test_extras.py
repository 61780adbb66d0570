"""The extras, held to what needs them. CI installs them all, and would notice no gap."""

import ast
import re
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def needs(name, extra):
    if name == "dallah":
        listed = PROJECT["optional-dependencies"][extra] if extra else PROJECT["dependencies"]
    else:
        listed = requires(name) or []
    wanted = map(Requirement, listed)
    return [each for each in wanted if not each.marker or each.marker.evaluate({"extra": extra})]


def installed_by_make_test():
    seen, waiting = set(), [("dallah", "test")]
    while waiting:
        if (each := waiting.pop()) not in seen:
            seen.add(each)
            waiting += [
                (canonicalize_name(need.name), extra)
                for need in needs(*each)
                for extra in ("", *need.extras)
            ]
    return {name for name, _ in seen}


def imported_by_make_test(path):
    """At the top of any module, since all are collected; and in a test with no mark."""
    text = path.read_text()
    for node in ast.parse(text).body:
        is_plain_test = (
            isinstance(node, ast.FunctionDef)
            and node.name.startswith("test_")
            and not node.decorator_list
            and "\npytestmark = " not in text
        )
        for each in ast.walk(node) if is_plain_test else [node]:
            if isinstance(each, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in each.names)
            elif isinstance(each, ast.ImportFrom) and not each.level:
                yield each.module.partition(".")[0]


def test_the_default_tests_import_only_what_the_test_extra_installs():
    installed = installed_by_make_test()
    absent = {
        module
        for module, packages in packages_distributions().items()
        if installed.isdisjoint(map(canonicalize_name, packages))
    } - {"tests", "tools", "benchmarks"}

    paths = [*ROOT.glob("tests/**/test_*.py"), *ROOT.glob("tests/**/conftest.py")]
    found = [
        (str(path.relative_to(ROOT)), module)
        for path in [*paths, *ROOT.glob("tests/support/*.py")]
        for module in imported_by_make_test(path)
        if module in absent
    ]

    assert found == []


def test_a_version_that_a_message_asks_for_is_the_extras_own():
    declared = {each for extra in PROJECT["optional-dependencies"].values() for each in extra}
    sources = "".join(path.read_text() for path in ROOT.glob("src/**/*.py"))

    asked = set(re.findall(r'pip install "([^"]+>=[^"]+)"', sources))

    assert asked
    assert asked - declared == set()
