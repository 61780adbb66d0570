"""The Jinja2 environment of the storefront and of mail."""

from datetime import datetime, tzinfo
from functools import cache, lru_cache
from typing import Any

from django.contrib.staticfiles.storage import staticfiles_storage
from django.utils import translation
from django.utils.formats import date_format
from jinja2 import Environment, StrictUndefined, pass_eval_context
from jinja2.nodes import EvalContext
from markupsafe import Markup

from dallah.shop.geography.phones import format_phone
from dallah.shop.money import currency_symbol, decimal_string, format_money
from dallah.shop.paths import local, order_path
from dallah.shop.pricing.totals import total_rows
from dallah.shop.text import localized
from dallah.web import long_numbers
from dallah.web.cards import cards_of


def environment(**options: Any) -> Environment:
    options.update(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    options["autoescape"] = lambda name: not (name or "").endswith(".txt")
    env = Environment(extensions=["jinja2.ext.i18n"], **options)  # noqa: S701 (set just above)
    env.install_gettext_translations(translation, newstyle=True)  # type: ignore[attr-defined]
    env.globals.update(
        _=_translated,
        cards_of=cards_of,
        static=cache(lambda name: staticfiles_storage.url(name)),
        local=local,
        order_path=order_path,
        total_rows=total_rows,
        localized=localized,
        currency_symbol=currency_symbol,
    )
    env.filters.update(money=format_money, decimal=decimal_string, day=_day, phone=format_phone)
    env.filters.update(numbers=long_numbers.in_html, plain_numbers=long_numbers.in_plain_text)
    env.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return env


@pass_eval_context
def _translated(context: EvalContext, message: str, /, **values: object) -> str:
    """Jinja's own `_`, remembering the fixed phrases, of which a page has dozens."""
    if values:
        return _pattern(message, context.autoescape) % values
    return _phrase(translation.get_language(), message, context.autoescape)


@lru_cache(maxsize=2048)
def _phrase(language: str, message: str, as_html: bool) -> str:
    return _pattern(message, as_html) % {}


def _pattern(message: str, as_html: bool) -> str:
    text = translation.gettext(message)
    return Markup(text) if as_html else text  # noqa: S704 (our own catalogs)


def _day(moment: datetime, zone: tzinfo) -> str:
    return date_format(moment.astimezone(zone), "j F")
