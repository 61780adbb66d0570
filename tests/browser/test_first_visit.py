import pytest

from tests.support.visiting import demo_pages

pytestmark = pytest.mark.browser


def test_a_product_pages_first_visit_is_under_200_kb_before_pictures(live, new_page):
    url, page, finished = demo_pages(live, with_pictures=False)["Product"], new_page(), []
    page.on("requestfinished", lambda request: finished.append(request))

    page.goto(url, wait_until="networkidle")

    counted = [request for request in finished if request.resource_type != "image"]
    sizes = [request.sizes() for request in counted]
    assert {each.resource_type for each in counted} >= {"document", "stylesheet", "script", "font"}
    assert all(size["responseBodySize"] > 0 for size in sizes)
    assert sum(size["responseHeadersSize"] + size["responseBodySize"] for size in sizes) < 200_000
