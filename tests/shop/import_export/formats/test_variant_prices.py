from datetime import UTC, datetime

import pytest

from tests.support.sheets import catalog, run

pytestmark = pytest.mark.usefixtures("shop")

ENDS = datetime(2090, 1, 31, 21, tzinfo=UTC)
# Each format's header, a product's row and a variant's.
FORMATS = {
    "salla": (
        "النوع,أسم المنتج,سعر المنتج,السعر المخفض,تاريخ نهاية التخفيض,[1] الاسم,[1] القيمة",
        "منتج,ثوب,{},{},2090-01-31,المقاس,",
        "خيار,,{},{},,,{}",
    ),
    "zid": (
        "has_variants,name_ar,price,sale_price,sale_ends,option1_name_ar,option1_value_ar",
        "Yes,ثوب,{},{},2090-01-31,المقاس,",
        "No,,{},{},,,{}",
    ),
    "woocommerce": (
        "Type,SKU,Parent,Name,Regular price,Sale price,Date sale price ends,"
        "Attribute 1 name,Attribute 1 value(s)",
        "variable,TH,,ثوب,{},{},2090-01-31,المقاس,",
        "variation,,TH,,{},{},,المقاس,{}",
    ),
}


@pytest.fixture(params=FORMATS)
def sheet(request):
    header, parent, variant = FORMATS[request.param]

    def write(own, *variants):
        rows = (variant.format(*prices, f"S{n}") for n, prices in enumerate(variants))
        return "\n".join([header, parent.format(*own), *rows])

    return write


def test_a_variant_with_the_products_price_takes_its_sale(sheet):
    file = sheet((200, 150), (200, ""), ("200.00", 0), ("", ""), (200, 120))

    report = run(file)

    assert catalog("price", "sale_price", "sale_ends") == [
        *[(20000, 15000, ENDS)] * 3,
        (20000, 12000, ENDS),
    ]
    assert (report.warnings, run(file).unchanged) == ([], 1)


def test_variants_with_another_price_get_one_warning(sheet):
    report = run(sheet((200, 150), (200, ""), (220, ""), (240, 190), (260, "")))

    assert catalog("sale_price") == [(15000,), (None,), (19000,), (None,)]
    ((row, reason),) = report.warnings
    assert (row, "sale does not apply" in reason, reason.endswith("rows: 6.")) == (4, True, True)


def test_a_variant_priced_zero_takes_the_products_price(sheet):
    report = run(sheet((200, ""), (0, ""), (220, "")))

    assert catalog("price", "product__status") == [(20000, "published"), (22000, "published")]
    assert report.warnings == [(3, "A variant priced 0 takes the product's price.")]


def test_without_any_price_to_inherit_the_product_is_a_draft(sheet):
    report = run(sheet((0, ""), (0, ""), (220, "")))

    assert catalog("price", "product__status") == [(0, "draft"), (22000, "draft")]
    assert report.warnings == [(3, "The price is blank or zero, so the product is a draft.")]


def test_the_sale_of_a_first_row_that_is_itself_a_variant_is_its_own():
    rows = ["Yes,ثوب,200,150,,المقاس,S", "No,,200,,,,M", "No,,220,,,,L"]

    report = run("\n".join([FORMATS["zid"][0], *rows]))

    assert (catalog("sale_price"), report.warnings) == ([(15000,), (None,), (None,)], [])


def test_the_lowest_price_that_woocommerce_reports_is_not_inherited():
    run(
        "Type,SKU,Parent,Name,regular_price,price,Attribute 1 name,Attribute 1 value(s)\n"
        "variable,TH,,ثوب,,90,المقاس,\nvariation,,TH,,90,90,المقاس,S\nvariation,,TH,,,,المقاس,L"
    )

    assert catalog("price") == [(9000,), (0,)]


def test_a_products_former_price_is_inherited_and_its_barcode_is_warned_of():
    report = run(
        "النوع,أسم المنتج,سعر المنتج,السعر قبل الخصم,الباركود,[1] الاسم,[1] القيمة\n"
        "منتج,ثوب,200,250,628,المقاس,\nخيار,,200,,,,S"
    )

    assert catalog("compare_at", "barcode") == [(25000, "")]
    assert [(note.row, "barcode" in note.reason) for note in report.warnings] == [(2, True)]


def test_a_warning_counts_the_rows_that_it_does_not_list(sheet):
    (note,) = run(sheet((200, ""), *[(0, "")] * 12)).warnings

    assert note.reason.endswith("like it: 11, starting with 4, 5, 6, 7, 8, 9, 10, 11.")
