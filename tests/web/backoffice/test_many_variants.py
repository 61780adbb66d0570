"""The short rows of a product with many variants."""

import pytest
from django.utils import timezone

from dallah.shop.catalog.models import Variant
from dallah.web.backoffice.products import variants as variant_forms
from dallah.web.backoffice.products.views import ProductEditView
from tests.support import build
from tests.support.activity_log import logged
from tests.support.html import Page
from tests.web.backoffice.browsing import Form, form_at

COUNT = 10
SIZES = [str(n) for n in range(COUNT)]


@pytest.fixture
def path(shop):
    product = build.product_with_variants(
        "خاتم", ["المقاس"], *((f"S{n}", 900, 5, n) for n in SIZES)
    )
    Variant.objects.update(barcode="628", cost=300, grams=20, sale_price=800)
    return f"/admin/products/{product.pk}/"


@pytest.fixture
def validated(monkeypatch):
    """The prefix of each row, each time that a form validates it."""
    rows, clean = [], variant_forms.ShortVariantForm.clean
    monkeypatch.setattr(
        variant_forms.ShortVariantForm, "clean", lambda row: rows.append(row.prefix) or clean(row)
    )
    return rows


def stored():
    return {v.sku: (v.choices, v.price, v.quantity) for v in Variant.objects.order_by("position")}


def details():
    return set(Variant.objects.values_list("barcode", "cost", "grams", "sale_price"))


def changed():
    return {sku: row for sku, row in stored().items() if row != ([sku[1:]], 900, 5)}


def test_only_the_touched_rows_are_validated_and_only_once(owner, path, validated):
    typed = {"variant-3-price": "١٢", "variant-7-stock": "9", "variant-9-remove": "on"}

    assert form_at(owner, path).submit(typed).status_code == 302

    assert validated == ["variant-3", "variant-7", "variant-9"]
    assert changed() == {"S3": (["3"], 1200, 5), "S7": (["7"], 900, 9)}
    assert (list(stored()), details()) == ([f"S{n}" for n in range(9)], {("628", 300, 20, 800)})
    assert len(logged(subject_model="product")) == 1


def test_a_row_that_changes_between_the_two_passes_is_validated_again(
    owner, path, validated, monkeypatch
):
    lock = ProductEditView.lock

    def lock_after_others():
        Variant.objects.filter(sku="S1").update(price=1100)
        Variant.objects.filter(sku="S5").update(price=1500)
        return lock()

    monkeypatch.setattr(ProductEditView, "lock", staticmethod(lock_after_others))
    page = form_at(owner, path).submit({"variant-1-price": "12", "variant-2-price": "13"})

    assert "Someone else changed this to" in page.text
    assert validated == ["variant-1", "variant-2", "variant-1"]
    Form(owner, page, "name").submit()
    assert [price for _choices, price, _stock in changed().values()] == [1200, 1300, 1500]


def test_other_peoples_changes_and_sales_are_kept(owner, path):
    stale = form_at(owner, path)
    form_at(owner, path).submit({"variant-0-price": "20", "variant-1-price": "21"})
    build.order(("S2", 2), ("S3", 1))

    stale.submit({"variant-1-stock": "6", "variant-2-stock": "15"})

    assert changed() == {
        "S0": (["0"], 2000, 5),
        "S1": (["1"], 2100, 6),
        "S2": (["2"], 900, 13),
        "S3": (["3"], 900, 4),
    }


@pytest.mark.parametrize(("price", "why"), [("x", "problem"), ("8", "must be below the price")])
def test_an_error_is_shown_in_its_row_and_nothing_typed_is_lost(owner, path, price, why):
    page = form_at(owner, path).submit({"variant-4-price": price, "variant-5-stock": "7"})
    assert (page.status_code, why in page.text, changed()) == (422, True, {})

    Form(owner, page, "name").submit({"variant-4-price": "10"})

    assert changed() == {"S4": (["4"], 1000, 5), "S5": (["5"], 900, 7)}
    assert details() == {("628", 300, 20, 800)}


@pytest.mark.parametrize(("asked", "full_rows"), [("variant-2", 1), ("all", COUNT)])
def test_opening_a_row_shows_its_other_fields_and_saves_nothing(owner, path, asked, full_rows):
    page = form_at(owner, path).submit({"variant-2-price": "12", "open": asked})
    form = Form(owner, page, "name")
    assert (page.text.count('value="628"'), changed()) == (full_rows, {})

    form.submit({"variant-2-barcode": "629"})

    assert changed() == {"S2": (["2"], 1200, 5)}
    assert details() == {("628", 300, 20, 800), ("629", 300, 20, 800)}


def test_short_rows_follow_a_renamed_value_and_refuse_a_missing_one(owner, path):
    form = form_at(owner, path)

    assert "Choose a value" in form.submit({"option-0-values": "\n".join(SIZES[:-1])}).text
    form.submit({"option-0-values": "\n".join(["صغير", *SIZES[1:]])})

    assert changed() == {"S0": (["صغير"], 900, 5)}


def test_a_new_options_rows_are_short_and_start_from_the_first(owner, path):
    page = form_at(owner, path).submit({"option-1-name": "اللون", "option-1-values": "ذهب\nفضة"})
    assert page.text.count('class="short-variant"') == 2 * COUNT - 1

    Form(owner, page, "name").submit({"variant-19-price": "30"})

    rows = list(stored().values())
    assert (rows[1], rows[19]) == ((["1", "ذهب"], 900, 5), (["9", "فضة"], 3000, 0))
    assert details() == {("628", 300, 20, 800), ("", 300, 20, None)}


def test_stock_is_shared_and_split_again_through_short_rows(owner, path):
    form_at(owner, path).submit({"shared_stock": "on", "shared_quantity": "40"})
    assert {stock for *_rest, stock in stored().values()} == {40}

    form_at(owner, path).submit({"shared_stock": [], "variant-1-stock": "3"})

    assert [stock for *_rest, stock in stored().values()] == [0, 3, *[0] * 8]


def test_a_variant_deleted_meanwhile_is_not_brought_back(owner, path):
    stale = form_at(owner, path)
    form_at(owner, path).submit({"variant-1-remove": "on"})

    assert "while you were editing" in stale.submit().text
    assert len(stored()) == COUNT - 1


def test_an_error_is_focused_and_linked_under_its_variants_name(owner, path):
    page = Page(form_at(owner, path).submit({"variant-7-price": "abc"}))

    assert "then try again. Price (7) " in page.text
    assert page.all("a", href="#id_variant-7-price")
    assert [attrs["id"] for _tag, attrs in page.tags if "autofocus" in attrs] == [
        "id_variant-7-price"
    ]


def test_every_row_says_what_it_sells_at_while_on_sale(owner, path):
    Variant.objects.filter(sku="S0").update(sale_price=None)
    Variant.objects.filter(sku="S1").update(sale_ends=timezone.now())
    typed = {"variant-2-price": "20", "variant-3-price": "abc"}

    pages = owner.get(path), *(form_at(owner, path).submit(e) for e in (typed, {"open": "all"}))

    assert [Page(page).text.count("On sale now at SAR 8.00") for page in pages] == [COUNT - 2] * 3


def test_the_list_does_not_take_one_counted_variant_for_the_whole_stock(owner, path):
    Variant.objects.exclude(sku="S0").update(stock=None)

    assert "Not counted: 9 of 10 Stock of the rest: 5" in Page(owner.get("/admin/products/")).text
