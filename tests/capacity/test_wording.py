import re

from dallah.capacity.wording import gettext_lazy, joined
from tools import messages


def test_a_value_is_never_read_as_a_template():
    said = joined([gettext_lazy("{name}: {share:.0%}", name="{share}", share=0.5), "{0}"])

    assert str(said) == "{share}: 50% {0}"


def test_arabic_keeps_a_command_in_its_own_direction():
    said = gettext_lazy("Start from {setting}.", setting="--workers 3")

    assert said.render("ar") == "ابدأ بالإعداد \u2066--workers 3\u2069."


def test_every_translation_has_the_same_fields():
    for message in messages.read(messages.SOURCE / "capacity" / "locale").values():
        english, arabic = (set(re.findall("{.*?}", t)) for t in (message.id, message.string))
        assert english == arabic, message.id
