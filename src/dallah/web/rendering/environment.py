"""The Jinja2 environment of the storefront and of mail."""

from datetime import date, datetime, tzinfo
from functools import cache, lru_cache
from typing import Any

from django.contrib.staticfiles.storage import staticfiles_storage
from django.template import engines
from django.utils import translation
from django.utils.formats import date_format
from jinja2 import Environment, StrictUndefined, pass_eval_context
from jinja2.nodes import EvalContext
from markupsafe import Markup

from dallah.shop.geography.phones import format_phone
from dallah.shop.money import currency_symbol, decimal_string, format_money
from dallah.shop.paths import local, order_path
from dallah.shop.pictures.models import full_url_of
from dallah.shop.pricing.totals import total_rows
from dallah.shop.text import localized
from dallah.web.rendering import bidi_numbers
from dallah.web.rendering.look_stylesheets import icon_for
from dallah.web.rendering.product_cards import card_drawer, cards_of, frame_for, saving_label
from dallah.web.rendering.quick_add import quick_add
from dallah.web.rendering.template_compiler import ByLanguage, memoized
from dallah.web.rendering.theme import theme_templates, use_theme


def templates() -> Environment:
    made: Environment = engines["jinja2"].env  # type: ignore[attr-defined]
    return made


def environment(**options: Any) -> Environment:
    made = _plain(**options)
    if theme_templates():
        use_theme(made, _plain(**options))
    return made


def _plain(**options: Any) -> Environment:
    options.update(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    options["autoescape"] = lambda name: not (name or "").endswith(".txt")
    env = ByLanguage(extensions=["jinja2.ext.i18n"], **options)
    env.install_gettext_translations(translation, newstyle=True)  # type: ignore[attr-defined]
    env.globals.update(
        _=_translated,
        cards_of=cards_of,
        card_drawer=card_drawer,
        frame_for=frame_for,
        icon_for=icon_for,
        saving_label=saving_label,
        quick_add=quick_add,
        full_url_of=full_url_of,
        static=cache(lambda name: staticfiles_storage.url(name)),
        local=local,
        order_path=order_path,
        total_rows=total_rows,
        localized=localized,
        currency_symbol=currency_symbol,
    )
    env.filters.update(money=format_money, decimal=decimal_string, day=_day, phone=format_phone)
    env.filters.update(numbers=bidi_numbers.in_html, plain_numbers=bidi_numbers.in_plain_text)
    env.filters.update(time=_time, memoized=memoized)
    env.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return env


@pass_eval_context
def _translated(context: EvalContext, message: str, /, **values: object) -> str:
    """Jinja's own `_`, without its detour through the context."""
    text = translation.gettext(message)
    return (Markup(text) if context.autoescape else text) % values  # noqa: S704 (our own catalogs)


def _day(moment: datetime, zone: tzinfo) -> str:
    return _day_in(translation.get_language(), moment.astimezone(zone).date())


@lru_cache(maxsize=64)
def _day_in(_language: str | None, day: date) -> str:
    return date_format(day, "j F")


def _time(moment: datetime, zone: tzinfo) -> str:
    return date_format(moment.astimezone(zone), "g:i A")
