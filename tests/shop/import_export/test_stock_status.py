"""Files that say whether a product is sold out, but give no quantity."""

import pytest

from dallah.shop.catalog.editing import editing_catalog
from dallah.shop.catalog.models import StockItem, StockMove
from dallah.shop.catalog.stock import move_stock
from tests.support import build
from tests.support.sheets import catalog, exported, run

pytestmark = pytest.mark.usefixtures("shop")

SALLA = (
    "النوع,أسم المنتج,نوع المنتج,سعر المنتج,رمز المنتج sku,حالة المنتج\nمنتج,بن,منتج جاهز,9,A,{}"
)
WOO = "ID,Type,SKU,Name,Regular price,{}\n7,simple,A,بن,9,{{}}"
FILES = {
    "salla": (SALLA, "نفد", "متاح"),
    "woocommerce": (WOO.format("In stock?"), "0", "1"),
    "woocommerce's API": (WOO.format("stock_status"), "outofstock", "instock"),
}


@pytest.fixture(params=FILES)
def files(request):
    text, *statuses = FILES[request.param]
    return [text.format(status) for status in statuses]


def stock():
    return [quantity for (quantity,) in catalog("stock__quantity")]


def count(quantity):
    run(f"sku,stock\nA,{quantity}")


def test_the_status_is_followed_back_and_forth(files):
    sold_out, available = files
    for _round in range(2):
        run(sold_out)
        assert (run(sold_out).unchanged, run(exported()).unchanged, stock()) == (1, 1, [0])

        preview, report = run(available, dry_run=True), run(available)

        assert preview.changed[0].details == ["On sale, and its stock is not counted"]
        assert (report.updated, report.warnings, stock()) == (1, [], [None])
    assert run(available).unchanged == 1


@pytest.mark.parametrize(
    "history", ["sold since", "counted since", "counted before", "zero before"]
)
def test_any_other_zero_stays_with_a_warning(files, history):
    sold_out, available = files
    if history.endswith("before"):
        build.product("بن", sku="A", stock=0 if history == "zero before" else 5)
    run(sold_out)
    if history == "sold since":
        count(2)
        build.order(("A", 2))
    if history == "counted since":
        count(0)

    report = run(available)

    assert stock() == [0]
    assert [(note.row, "stays sold out" in note.reason) for note in report.warnings] == [(2, True)]


def test_a_stock_that_staff_have_filled_is_left_alone(files):
    sold_out, available = files
    run(sold_out)
    with editing_catalog():
        move_stock({StockItem.objects.get().pk: 4}, StockMove.Reason.ADJUSTMENT, "staff")

    assert (run(sold_out).kept_stock, run(available).warnings, stock()) == (1, [], [4])


def test_a_salla_products_status_holds_for_its_variants_unless_one_is_sold_out():
    text = (
        "النوع,أسم المنتج,سعر المنتج,حالة المنتج,[1] الاسم,[1] القيمة\n"
        "منتج,ثوب,200,{},المقاس,\nخيار,,,,,S\nخيار,,,{},,L"
    )
    seen = []
    for statuses in (("نفد", ""), ("مخفي", ""), ("متاح", "نفد"), ("متاح", "")):
        run(text.format(*statuses))
        seen.append(stock())

    assert seen == [[0, 0], [0, 0], [None, 0], [None, None]]
