import pytest
from django.utils import translation
from django.utils.translation import gettext, ngettext

from dallah.shop.accounts.log import in_both
from dallah.shop.money import format_money
from dallah.web.change_log.wording import both_ways


def plural(count):
    one, many = (f"Too many attempts. Try again in %(minutes)s minute{s}." for s in ("", "s"))
    return lambda: ngettext(one, many, count) % {"minutes": count}


MESSAGES = [
    lambda: gettext("Signed in."),
    lambda: gettext("“%(name)s” has been saved.") % {"name": "100% (بن) %(name)s"},
    lambda: gettext("“%(name)s” has been saved.") % {"name": format_money(1234500, "KWD")},
    lambda: "in no catalog",
    *map(plural, (1, 2, 3, 11, 100, 103)),
]


@pytest.mark.parametrize("language", ["ar", "en"])
@pytest.mark.parametrize("say", MESSAGES)
def test_a_message_gives_what_each_language_would_have_said(language, say):
    with translation.override(language):
        assert both_ways(say()) == in_both(say)
