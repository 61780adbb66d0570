import re
from collections import defaultdict

import pytest
from django.core.management import call_command

from tools import messages


@pytest.mark.parametrize("locale", messages.locales(), ids=lambda path: path.parent.name)
def test_every_string_has_its_arabic_compiled(locale):
    catalog = messages.catalog_for(locale)

    assert [m.id for m in catalog if m.id and not messages.is_translated(m)] == []
    compiled = (locale / messages.PO).with_suffix(".mo").read_bytes()
    assert messages.render(catalog)[1] == compiled, "Run `make messages`."


def test_a_string_has_one_translation_with_the_same_placeholders():
    translations = defaultdict(set)
    for locale in messages.locales():
        for key, message in messages.read(locale).items():
            translations[key].add(message.string)
            if not message.pluralizable:
                english, arabic = (
                    set(re.findall(r"%\(\w+\)", t)) for t in (message.id, message.string)
                )
                assert english == arabic, key

    assert {key: texts for key, texts in translations.items() if len(texts) > 1} == {}


def test_migrations_match_the_models_and_django_finds_no_fault(shop):
    call_command("makemigrations", check=True, dry_run=True)
    call_command("check", fail_level="WARNING")
