"""The manual, held to the code."""

import re
import shlex
from pathlib import Path
from urllib.parse import unquote

import pytest
import typer

from dallah.cli.main import app
from dallah.infra.settings import Settings

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])
SETTINGS = {f"DALLAH_{name.upper()}" for name in Settings.model_fields} | {"DALLAH_SETTINGS_FILE"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def options_by_command(command=None, path=()):
    command = command or typer.main.get_group(app)
    if not hasattr(command, "list_commands"):
        options = [each for each in command.params if each.param_type_name == "option"]
        return {" ".join(path): [[*each.opts, *each.secondary_opts] for each in options]}
    found = {}
    for name in command.list_commands(None):
        found |= options_by_command(command.get_command(None, name), (*path, name))
    return found


COMMANDS = options_by_command()


def test_the_settings_page_has_every_setting_and_no_other():
    listed = re.findall(r"(?m)^\| `(DALLAH_\w+)` \|", (ROOT / "docs/settings.md").read_text())

    assert sorted(listed) == sorted(SETTINGS)


def test_the_commands_page_has_every_command_with_its_options():
    rows = re.findall(
        r"(?m)^\| \[`([a-z][a-z -]*[a-z])[^`]*`\]\S+ \|([^|]*)\|",
        (ROOT / "docs/commands.md").read_text(),
    )

    listed = {name: set(re.findall(r"--[a-z0-9-]+", options)) for name, options in rows}

    any_plan = listed.pop("plan")
    listed = {name: any_plan for name in COMMANDS if name.startswith("plan ")} | listed

    assert listed.keys() == COMMANDS.keys()
    for name, options in COMMANDS.items():
        assert [each for each in options if listed[name].isdisjoint(each)] == [], name
        assert listed[name] - {word for each in options for word in each} == set(), name


@each_page
def test_a_page_names_only_real_settings_commands_and_options(page):
    text = page.read_text()
    unknown = set(re.findall(r"\bDALLAH_[A-Z0-9_]*[A-Z0-9]\b", text)) - SETTINGS
    typed = re.findall(r"(?m)(?:^(?:sudo )?|`|\$ )dallah ([a-z][^`#|\n]*)", text)
    for line in typed:
        words = shlex.split(line.partition(" -- ")[0].rstrip("\\ "))
        name = next((each for each in (" ".join(words[:2]), words[0]) if each in COMMANDS), None)
        if name is None:
            is_group = any(each.startswith(f"{words[0]} ") for each in COMMANDS)
            if not is_group or (words[1:] and words[1].islower() and words[1].isalpha()):
                unknown.add(line)
            continue
        known = {"--help", *(word for each in COMMANDS[name] for word in each)}
        unknown |= {
            f"{name} {o}" for o in re.findall(r"--[a-z0-9-]+", " ".join(words)) if o not in known
        }

    assert unknown == set()


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


@each_page
def test_a_pages_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)

    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\((docs/[\w-]+\.md)", (ROOT / "README.md").read_text()))

    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - linked == set()
