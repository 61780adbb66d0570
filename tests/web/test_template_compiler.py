import pytest
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import DictLoader
from markupsafe import Markup, escape

from dallah.web.rendering.environment import environment
from dallah.web.rendering.template_compiler import as_html


def rendered(source, name="page.html", language="en"):
    with translation.override(language):
        return environment(loader=DictLoader({name: source})).get_template(name).render()


def test_each_language_has_its_own_phrases_and_links():
    templates = environment(loader=DictLoader({"a.html": "{{ _('Cart') }} {{ local('/cart') }}"}))
    seen = []
    for language in ("ar", "en", "ar"):
        with translation.override(language):
            seen.append(templates.get_template("a.html").render())

    assert seen == ["السلة /cart", "Cart /en/cart", "السلة /cart"]


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("{{ local('/a&b') }}", "page.html", "/en/a&amp;b"),
        ("{{ local('/a&b') }}", "page.txt", "/en/a&b"),
        ("{{ _('<b>100%%</b>') ~ '<' }}", "page.html", "<b>100%</b>&lt;"),
        ("{{ _('<b>%(x)s</b>', x='<') }}", "page.html", "<b>&lt;</b>"),
        ("{% macro local(x) %}own{% endmacro %}{{ local('/') }}", "page.html", "own"),
        ("[{{ '<' if false }}{{ '<' if true }}]", "page.html", "[&lt;]"),
    ],
)
def test_writing_a_call_in_changes_no_output(source, name, expected):
    assert rendered(source, name) == expected


@given(st.one_of(st.text("<>&'\"aم;#"), st.integers(), st.none(), st.text("<&a").map(Markup)))
def test_a_value_is_written_as_markupsafe_would_escape_it(value):
    assert as_html(value) == escape(value)


def test_what_a_block_or_a_macro_wrote_is_escaped_once():
    source = """{% macro m(x) %}{{ x }}{% endmacro %}{% set kept %}{{ m("<" ~ 1) }}{% endset %}
        {%- for x in ["<"] %}{% filter trim %}{{ x }}{{ kept }}{% endfilter %}{% endfor %}"""

    assert rendered(source) == "&lt;&lt;1"


def test_a_memoized_macro_keeps_languages_and_escaping_apart():
    parts = """{% macro m(x) %}{{ _("Cart") }}{{ x }}{% endmacro %}{% set m = m|memoized(4) %}"""
    page = """{% from "parts.html" import m %}{{ m("<") }} {{ m("<"|safe) }} {{ m("<") }}"""
    templates = environment(loader=DictLoader({"parts.html": parts, "page.html": page}))
    seen = []
    for language in ("en", "ar"):
        with translation.override(language):
            seen.append(templates.get_template("page.html").render())

    assert seen == ["Cart&lt; Cart< Cart&lt;", "السلة&lt; السلة< السلة&lt;"]
