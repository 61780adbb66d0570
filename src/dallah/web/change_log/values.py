"""Stored values as the merchant reads them, in the active language."""

import html
from datetime import date, datetime

from babel.dates import format_date, format_datetime
from django.utils import timezone
from django.utils.html import strip_tags
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from dallah.shop.text import in_english


def moment(when: datetime) -> str:
    """In the current time zone."""
    pattern = "d MMM y, h:mm a" if in_english() else "d MMMM y، h:mm a"
    return format_datetime(timezone.localtime(when), pattern, locale=get_language())


def readable(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return _("Yes") if value else _("No")
        case datetime():
            return moment(value)
        case date():
            return format_date(value, "d MMMM y", locale=get_language())
        case list() | tuple():
            return _(", ").join(map(readable, value))
        case str() if value.startswith(("<p>", "<ul>", "<ol>", "<h")):  # cleaned rich text
            return html.unescape(strip_tags(value.replace("<", " <")))
    return str(getattr(value, "label", value))
