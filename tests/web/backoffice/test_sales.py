from datetime import UTC, datetime

from dallah.shop.catalog.models import Sale
from tests.support import build
from tests.support.html import Page
from tests.web.backoffice.browsing import Form, form_at, press


def test_a_category_sale_is_saved_in_the_shops_time_and_on_cached_pages_at_once(owner, visitor):
    coffee = build.category()
    product = build.product(categories=[coffee])
    assert "105.00" not in visitor.get(product.path).text
    typed = {"name": "العيد", "rate": "١٢٫٥", "ends": "2099-01-01T00:00", "categories": coffee.pk}

    reply = form_at(owner, "/admin/sales/add/").submit(typed)

    assert Sale.objects.get().ends == datetime(2098, 12, 31, 21, tzinfo=UTC)
    assert "105.00" in visitor.get(product.path).text
    listed = Page(owner.get(reply.headers["Location"])).text
    assert "12.5% قهوة Ends: 1 Jan 2099, 12:00 AM Running" in listed


def test_products_are_found_ticked_and_unticked(owner):
    cardamom, saffron = build.product("هيل"), build.product("زعفران")
    reply = form_at(owner, "/admin/sales/add/").submit({"name": "العيد", "rate": "25"})
    path, sale = reply.headers["Location"], Sale.objects.get()

    found = owner.get(path, params={"q": "هيل"})
    press(owner, path, product=[cardamom.pk, "x", "9" * 40, 999999])
    ticked = list(sale.products.all())
    Form(owner, owner.get(path), "was").submit({"product": [saffron.pk]})

    assert [box["value"] for box in Page(found).all("input", name="product")] == [str(cardamom.pk)]
    assert (ticked, list(sale.products.all())) == ([cardamom], [saffron])
    assert build.order((saffron.variants.get().sku, 1)).subtotal == 9000


def test_deleting_a_sale_restores_the_price(owner):
    coffee = build.category()
    build.product(sku="A", categories=[coffee])
    path = f"/admin/sales/{build.sale(2500, categories=[coffee]).pk}/delete/"
    assert (owner.get(path).status_code, Sale.objects.count()) == (200, 1)

    press(owner, path)

    assert build.order(("A", 1)).subtotal == 12000


def test_the_list_says_so_while_a_job_reprices_a_large_sale(owner, monkeypatch):
    monkeypatch.setattr("dallah.shop.catalog.jobs.MOST_IN_A_REQUEST", 0)
    build.product(categories=[coffee := build.category()])
    build.sale(1000, categories=[coffee])

    during = owner.get("/admin/sales/").text
    assert owner.get("/admin/sales/progress/").json()["busy"]
    build.run_jobs()

    assert "Prices are being updated" in during
    assert not owner.get("/admin/sales/progress/").json()["busy"]
    assert "Prices are being updated" not in owner.get("/admin/sales/").text
