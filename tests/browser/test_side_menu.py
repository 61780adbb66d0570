import pytest

from tests.support.opening import open_shop

pytestmark = pytest.mark.browser


def test_the_owners_whole_menu_fits_a_laptops_window(live, new_page):
    page = new_page()
    open_shop(page, live.serve("--workers", 1, "--no-worker").owner_link)
    menu = page.locator(".menu")
    menu.wait_for()

    for height in (760, 650):
        page.set_viewport_size({"width": 1280, "height": height})

        assert menu.evaluate("menu => menu.scrollHeight - menu.clientHeight") == 0
        assert menu.locator("a").last.bounding_box()["height"] >= 24
