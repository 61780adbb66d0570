"""Keep the Arabic catalogs in step with the code: `python -m tools.messages [PACKAGE...]`.

Each `locale` folder holds the strings of the package it is in. New strings are added to its
`django.po`, unused ones are dropped, and `django.mo` is compiled. The `.mo` files are committed,
so that installing needs no gettext.
"""

import ast
import re
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message, mofile, pofile
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file
from django.utils.translation.template import templatize

SOURCE = Path(__file__).parent.parent / "src" / "dallah"
PO = Path("ar/LC_MESSAGES/django.po")

Key = tuple[str | None, str | tuple[str, ...]]  # context, and the text or its two forms

_KEYWORDS = dict(DEFAULT_KEYWORDS)
_KEYWORDS |= {f"{name}_lazy": spec for name, spec in DEFAULT_KEYWORDS.items()}
_KEYWORDS["gettext_noop"] = None
_STRING = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_TEMPLATE_CALL = re.compile(rf"\b(n?p?gettext|_)\(((?:{_STRING},? ?)+)")


def locales() -> list[Path]:
    return sorted(SOURCE.rglob("locale"))


def used_in(locale: Path) -> list[Key]:
    inner = [o.parent for o in locales() if o != locale and o.is_relative_to(locale.parent)]
    files = sorted(locale.parent.rglob("*"))
    own = (path for path in files if not any(path.is_relative_to(each) for each in inner))
    return list(dict.fromkeys(key for path in own for key in _strings(path)))


def _strings(path: Path) -> Iterator[Key]:
    if path.suffix == ".py" or ("jinja2" in path.parts and path.is_file()):
        method = "python" if path.suffix == ".py" else "jinja2.ext:babel_extract"
        options = {"silent": "false", "newstyle_gettext": "true"}
        for _, text, _, context in extract_from_file(method, path, _KEYWORDS, options=options):
            yield context, text
    elif "templates" in path.parts and path.is_file():
        for name, arguments in _TEMPLATE_CALL.findall(templatize(path.read_text("utf-8"))):
            texts = ast.literal_eval(f"[{arguments}]")
            context = texts.pop(0) if "p" in name else None
            yield context, tuple(texts) if len(texts) > 1 else texts[0]


def read(locale: Path) -> dict[Key, Message]:
    if not (locale / PO).exists():
        return {}
    with (locale / PO).open("rb") as file:
        return {(m.context, m.id): m for m in pofile.read_po(file, abort_invalid=True) if m.id}


def is_translated(message: Message) -> bool:
    return all(message.string) if message.pluralizable else bool(message.string)


def catalog_for(locale: Path) -> Catalog:
    """The strings in use, with this catalog's translation or else another's."""
    known = {
        key: message.string
        for each in (*locales(), locale)
        for key, message in read(each).items()
        if is_translated(message)
    }
    catalog = Catalog(locale="ar", fuzzy=False, header_comment="")
    for context, text in used_in(locale):
        catalog.add(text, known.get((context, text), ""), context=context).flags.clear()
    return catalog


def render(catalog: Catalog) -> tuple[bytes, bytes]:
    """The `.po` and `.mo` files, without dates, so that they change only with their strings."""
    headers = [
        ("Language", "ar"),
        ("Plural-Forms", catalog.plural_forms),
        ("Content-Type", "text/plain; charset=utf-8"),
    ]

    class Undated(Catalog):
        mime_headers = property(lambda self: headers)

    catalog.__class__ = Undated
    po, mo = BytesIO(), BytesIO()
    pofile.write_po(po, catalog, width=0, no_location=True)
    mofile.write_mo(mo, catalog)
    return po.getvalue().lstrip(b"#\n"), mo.getvalue()


def main(packages: list[str]) -> int:
    missing = 0
    for locale in locales():
        if packages and locale.parent.name not in packages:
            continue
        catalog = catalog_for(locale)
        po, mo = render(catalog)
        (locale / PO).parent.mkdir(parents=True, exist_ok=True)
        (locale / PO).write_bytes(po)
        (locale / PO).with_suffix(".mo").write_bytes(mo)
        for message in catalog:
            if message.id and not is_translated(message):
                print(f"{locale.parent.name}: not translated: {message.id!r}")
                missing += 1
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
