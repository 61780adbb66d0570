import httpx
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dallah.infra.pagecache.backends import page_store
from dallah.infra.pagecache.fragment_cache import FragmentCache
from dallah.web.rendering.environment import templates
from dallah.web.rendering.template_compiler import ByLanguage
from dallah.web.server import warm_up
from dallah.web.server.preload import preload
from dallah.web.storefront import home
from dallah.web.wsgi.application import make_application
from tests.support import build, shopping


@pytest.fixture(autouse=True)
def keep_the_tests_connection(monkeypatch):
    monkeypatch.setattr(warm_up.connections, "close_all", lambda: None)


def test_no_template_is_left_for_the_first_buyer_to_compile(visitor, monkeypatch):
    product = build.product("بن", slug="beans", categories=[build.category(slug="coffee")])
    monkeypatch.setattr(templates(), "_languages", {})
    preload()
    monkeypatch.setattr(ByLanguage, "compile", lambda _self, _source, name, *_: pytest.fail(name))

    for prefix in ("", "/en"):
        for path in ("/", "/categories/coffee", "/search?q=بن", "/products/beans"):
            assert visitor.get(prefix + path).status_code == 200
        shopping.add(visitor, product.pk)
        assert visitor.get(f"{prefix}/cart").status_code == 200
        placed = shopping.check_out(visitor, prefix)
        assert visitor.get(placed.headers["Location"]).status_code == 200


@pytest.mark.parametrize("products", [0, 1])
def test_the_first_pages_render(shop, caplog, products):
    for _ in range(products):
        build.product("بن يمني")

    warm_up.render_first_pages(FragmentCache(page_store()))

    assert caplog.messages == []


def test_a_page_that_fails_does_not_stop_the_shop_from_starting(shop, caplog, monkeypatch):
    monkeypatch.setattr(home, "HomePage", None)

    warm_up.render_first_pages(FragmentCache(page_store()))

    assert caplog.messages == ["Could not prepare the first pages."]


@pytest.mark.parametrize(("seconds", "is_loaded"), [(60, True), (-1, False)])
def test_categories_are_loaded_while_there_is_time(visitor, monkeypatch, seconds, is_loaded):
    monkeypatch.setattr(warm_up, "CATEGORIES_SECONDS", seconds)
    beans = build.category("بن", slug="beans", parent=build.category("قهوة"))
    build.product("بن يمني", categories=[beans])
    transport = httpx.WSGITransport(make_application(fill=warm_up.render_first_pages))

    with CaptureQueriesContext(connection) as queries:
        page = httpx.Client(transport=transport).get(f"http://shop.test{beans.path}")

    assert "بن يمني" in page.text
    assert (len(queries) == 0) == is_loaded
