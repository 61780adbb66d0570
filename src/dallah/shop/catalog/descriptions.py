"""Product descriptions: whatever HTML or plain text comes in, safe HTML is stored."""

import html
import re

import nh3
from django.utils.html import linebreaks
from django.utils.translation import gettext as _

from dallah.shop.refusal import BadInput
from dallah.shop.text import printable

LONGEST = 65_000

_BLOCKS = "p ul ol li h2 h3 h4 h5 h6 blockquote table thead tbody tr th td br hr div"
_INLINE = "a b strong i em u s sub sup"
_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(\s[^<>]*)?/?>")
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS.replace(' ', '|')})\b[^<>]*>")
# No pictures or frames: the storefront loads nothing from other hosts.
_CLEANER = nh3.Cleaner(
    tags={*_BLOCKS.split(), *_INLINE.split()},
    attributes={"a": {"href"}, "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}},
    url_schemes={"http", "https", "mailto", "tel"},
    link_rel="nofollow noopener",
)


def clean_description(text: str, *, field: str = "description") -> str:
    text = printable(text).strip()
    if len(text) <= LONGEST:
        if text and not _TAG.search(text):
            text = linebreaks(html.unescape(text), autoescape=True)
        text = _CLEANER.clean(text).strip()
    if len(text) > LONGEST:
        raise BadInput(
            _("The description is longer than %(most)s characters. Shorten it.")
            % {"most": f"{LONGEST:,}"},
            field=field,
        )
    return text


def plain_text(description: str) -> str:
    """The words of a cleaned description, on one line."""
    spaced = _BLOCK_TAG.sub(" ", description)
    return " ".join(html.unescape(_TAG.sub("", spaced)).split())
