"""Loads and checks the developer's template and static overrides in the data folder's `theme/`."""

import logging
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

from django.contrib.staticfiles.storage import staticfiles_storage
from jinja2 import (
    ChoiceLoader,
    DictLoader,
    Environment,
    PrefixLoader,
    Template,
    TemplateSyntaxError,
    meta,
)

from dallah.infra.errors import printable, reason_of
from dallah.infra.settings import SetupError, settings

log = logging.getLogger(__name__)

ORIGINAL = "default"  # `default/storefront/base.html` is Dallah's own, for a theme's to extend
STYLESHEET = "theme.css"  # linked from every page, if the theme has it
LARGEST_TEMPLATE = 2**20
_KINDS = (".html", ".txt", ".xml")


def theme_folder(part: str) -> Path:
    return settings().data / "theme" / part


def theme_templates() -> Mapping[str, str]:
    """Return the theme's templates. They are read once, so all processes have the same ones."""
    return _templates_in(settings().data)


def theme_stylesheet() -> str:
    """Return the URL of the theme's stylesheet, or "" if it has none."""
    collected = getattr(staticfiles_storage, "hashed_files", {})
    return staticfiles_storage.url(STYLESHEET) if STYLESHEET in collected else ""


def theme_edition() -> str:
    return blake2b(repr(theme_templates()).encode(), digest_size=8).hexdigest()


def use_theme(environment: Environment, plain: Environment) -> None:
    """Load the theme into `environment`. `plain` is an unthemed copy, used as the fallback."""
    original = plain.loader or DictLoader({})
    loaders = [DictLoader(theme_templates()), PrefixLoader({ORIGINAL: original}), original]
    environment.loader, environment.template_class = ChoiceLoader(loaders), _FallbackTemplate
    environment.extend(unthemed=plain)


def without_theme(environment: Environment) -> Environment:
    return getattr(environment, "unthemed", environment)


def check_theme(environment: Environment) -> Iterator[str]:
    """Raise if a theme template does not compile, and yield a warning for each unused one."""
    own, used = theme_templates(), set[str | None]()
    if not own:
        return
    originals = without_theme(environment).list_templates()
    known = {*own, *originals, *(f"{ORIGINAL}/{name}" for name in originals)}
    for name, source in own.items():
        where = printable(str(theme_folder("templates") / name))
        try:
            environment.get_template(name)
            wanted = set(meta.find_referenced_templates(environment.parse(source)))
        except TemplateSyntaxError as error:
            raise SetupError(f"{where}, line {error.lineno}: {reason_of(error)}") from None
        except (ValueError, TypeError, KeyError, SyntaxError, RecursionError) as error:
            raise SetupError(f"{where} cannot be compiled: {reason_of(error)}") from None
        if name in wanted:
            raise SetupError(f'{where} uses itself. Dallah\'s own is "{ORIGINAL}/{name}".')
        for missing in wanted - known - {None}:
            raise SetupError(f"{where} uses {missing!a}, and there is no such template.")
        used |= wanted
    for name in sorted(own.keys() - {*originals, *used}):
        close = get_close_matches(name, originals, n=1)
        hint = f"did you mean {close[0]}?" if close else "`dallah theme list` gives the names."
        yield f"The theme's {printable(name)} replaces nothing, and nothing uses it; {hint}"


class _FallbackTemplate(Template):
    """A template that falls back to the unthemed one if it fails, as it may after an upgrade."""

    def render(self, *args: Any, **kwargs: Any) -> str:
        try:
            return super().render(*args, **kwargs)
        except Exception:
            plain = without_theme(self.environment).get_template(self.name or "")
            page = plain.render(*args, **kwargs)  # if this fails too, the theme was not why
            log.exception("The theme failed in %s, so Dallah's own was used.", self.name)
            return page


@cache
def _templates_in(data: Path) -> dict[str, str]:
    folder, found = data / "theme" / "templates", {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.suffix in _KINDS and "/." not in f"/{name}" and not path.is_dir():
            found[name] = _text_of(path)
    return found


def _text_of(path: Path) -> str:
    where = printable(str(path))
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_TEMPLATE:
            raise SetupError(f"{where} must be a plain file of at most 1 MB.")
        content = path.read_bytes()
        is_wide = content[:2] in (b"\xff\xfe", b"\xfe\xff")  # Notepad's "Unicode"
        return content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeError:
        raise SetupError(f"{where} is not UTF-8. Save it again as UTF-8.") from None
    except OSError as error:
        raise SetupError(f"{where} cannot be read: {reason_of(error)}.") from None
