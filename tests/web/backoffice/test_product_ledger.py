import re

from django.urls import reverse

from tests.support import build
from tests.support.html import Page
from tests.web.backoffice.browsing import form_at


def test_the_ledger_says_what_moved_and_links_the_order(owner):
    build.product(sku="OTHER", stock=77)
    path = f"/admin/products/{build.product_with_options().pk}/"
    order = build.order(("CO-500", 2))
    form_at(owner, path).submit({"variant-0-stock": "15"})

    page = Page(owner.get(f"{path}stock/"))

    assert Page(owner.get(path)).all("a", href=f"{path}stock/")
    assert re.findall(r"[+−]\d+", page.text) == ["+5", "−2", "+10", "+10"]
    assert f"Sold · 500 g · Order {order.number}" in page.text
    assert "Changed by staff · 250 g" in page.text
    assert page.all("a", href=reverse("admin:order", args=[order.pk]))
