import pytest

from tests.support import build
from tests.support.sheets import run

pytestmark = pytest.mark.usefixtures("shop")


@pytest.mark.parametrize(
    ("dates", "said"),
    [
        (",", "Sale price: SAR 60.00"),
        (",2020-03-05", "The sale at SAR 60.00 ended on 5 March 2020, so it does not apply"),
        (",2090-03-05", "Sale price: SAR 60.00, until 5 March 2090"),
        ("2090-03-01,", "Sale price: SAR 60.00, from 1 March 2090"),
        ("2090-03-01,2090-03-05", "Sale price: SAR 60.00, from 1 March 2090 to 5 March 2090"),
    ],
)
def test_a_sale_is_shown_with_its_dates(dates, said):
    build.product("بن", sku="A", price=9000)
    rows = [f"{sku},بن,90,60,{dates}" for sku in "AB"]

    report = run(
        "\n".join(["sku,name,price,sale_price,sale_starts,sale_ends", *rows]), dry_run=True
    )

    shown = (report.new[0].details[1], *report.changed[0].details)
    assert [" ".join(each.split()) for each in shown] == [said, said]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (None, 50, "Stock: 50 (not counted until now)"),
        (5, "unlimited", "Stock: no longer counted (it was 5)"),
        (5, 50, "Stock: from 5 to 50"),
    ],
)
def test_a_change_of_stock_is_put_in_words(old, new, said):
    build.product(sku="A", stock=old)

    assert run(f"sku,stock\nA,{new}", dry_run=True).changed[0].details == [said]


def test_only_new_products_without_a_quantity_column_are_called_uncounted():
    files = ["sku,name,price\nA,بن,9"] * 2 + ["sku,name,price,stock\nB,شاي,9,"]

    assert [run(file).lacks_quantities for file in files] == [True, False, False]


def test_a_note_on_a_variants_row_names_its_product():
    build.product("شماغ", sku="A")
    report = run(
        "النوع,أسم المنتج,سعر المنتج,رمز المنتج sku,[1] الاسم,[1] القيمة\n"
        "منتج,جاكيت,200,,المقاس,\nخيار,,0,J,,S\n"
        "منتج,قميص,200,,المقاس,\nخيار,,مجاني,,,S\n"
        "منتج,حذاء,200,,المقاس,\nخيار,,,J,,S\n"
        "منتج,,0,A,,"
    ).as_json()

    notes = [(note["row"], note["name"]) for note in report["warnings"] + report["skipped"]]

    assert notes == [(3, "جاكيت"), (8, "شماغ"), (5, "قميص"), (7, "حذاء")]
