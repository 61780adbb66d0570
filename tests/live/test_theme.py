"""A theme in the data folder, as a developer makes one."""

import json
import re

import pytest

pytestmark = pytest.mark.live


def write(live, name, text, encoding="utf-8"):
    path = live.data / "theme" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))


def test_templates_and_files_are_replaced_and_a_failing_one_falls_back(live):
    live.run("theme", "copy", "storefront/footer.html")
    footer = (live.data / "theme/templates/storefront/footer.html").read_text()
    write(live, "templates/storefront/footer.html", footer + "<p>صُنع في نجد</p>\r\n", "utf-8-sig")
    write(
        live,
        "templates/storefront/home.html",
        '{% extends "default/storefront/home.html" %}'
        '{% block main %}{% include "banner.html" %}{{ super() }}{% endblock %}',
    )
    write(live, "templates/banner.html", '<p>{{ localized("أهلًا", "Hi & bye") }}</p>', "utf-16")
    write(live, "templates/storefront/cart.html", "{{ what_an_upgrade_removed }}")
    write(live, "templates/storefront/prodcut.html", "")
    write(live, "static/theme.css", ":root { --page: #fff; }")
    write(live, "static/storefront/icon.svg", "<svg>mine</svg>")

    live.serve("--workers", 1, "--no-worker")

    home, english, cart = (live.http.get(path) for path in ("/", "/en/", "/cart"))
    assert ("<p>أهلًا</p>" in home.text, "<p>Hi &amp; bye</p>" in english.text) == (True, True)
    assert ("صُنع في نجد" in home.text, 'class="hero' in home.text) == (True, True)
    sheet, icon = (
        re.search(rf'"(/static/{n}\.\w+\.\w+)"', home.text)[1] for n in ("theme", "storefront/icon")
    )
    assert live.http.get(sheet).text == ":root { --page: #fff; }"
    assert live.http.get(icon).text == "<svg>mine</svg>"
    assert (cart.status_code, "<main" in cart.text) == (200, True)
    assert "The theme failed in storefront/cart.html" in live.log
    assert (
        "prodcut.html replaces nothing, and nothing uses it; did you mean storefront/product"
        in live.log
    )
    listed = json.loads(live.run("theme", "list", "--json").stdout)["templates"]
    assert [each["name"] for each in listed if each["replaced"]] == [
        f"storefront/{name}.html" for name in ("cart", "footer", "home")
    ]
    assert "already there" in live.run("theme", "copy", "storefront/home.html", status=1).stderr
    assert "mean storefront/base.html?" in live.run("theme", "copy", "base.html", status=2).stderr


def test_a_stylesheet_that_names_a_missing_file_stops_the_start(live):
    write(live, "static/theme.css", "body { background: url(sand.png); }")

    said = live.run("serve", "--port", live.port, status=2).stderr

    assert "sand.png" in said
    assert "Traceback" not in said
