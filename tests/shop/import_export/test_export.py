import csv
from datetime import UTC, datetime
from io import BytesIO, StringIO

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from dallah.infra.outbox.models import Job
from dallah.shop.catalog.addons import new_addon, new_choice
from dallah.shop.catalog.editing import delete_products, editing_catalog, load_edits, save_products
from dallah.shop.catalog.models import Brand, Category, Product, ProductPicture, Variant
from dallah.shop.pictures.deletion import release_pictures
from dallah.shop.text import one_line
from dallah.shop.transfer.models import IssuedExport
from tests.support import build
from tests.support.sheets import catalog, edited, exported, run

pytestmark = pytest.mark.usefixtures("shop")

NAMES = ["=1+1", "+966", "-5%", "@home", "'=x", "a;=b", 'بن "هرري", <b>_x0041_', "TRUE"]


def everything():
    own = {"id", "import_key", "created_at", "updated_at", "product_id", "stock_id", "brand_id"}
    products = Product.objects.order_by("pk")
    rows = [*products.values(), *Variant.objects.order_by("pk").values()]
    names = (
        "categories__name",
        "categories__name_en",
        "categories__parent__name",
        "brand__name",
        "brand__name_en",
    )
    return [
        [{name: value for name, value in row.items() if name not in own} for row in rows],
        list(products.order_by("pk", "categories__name").values_list(*names)),
        catalog("stock__quantity"),
    ]


def empty_the_shop():
    delete_products(list(Product.objects.values_list("pk", flat=True)))
    IssuedExport.objects.all().delete()  # so that it is another shop
    Brand.objects.all().delete()
    Category.objects.update(parent=None)
    Category.objects.all().delete()


def stock_the_shop():
    inner = build.category("بن | شاي, > \\", build.category("قهوة"), name_en="Beans")
    homes = [inner, build.category("بن", name_en="Gifts")]
    for n, name in enumerate(NAMES):
        made = build.product(
            name, sku=f"00{n}", stock=n or None, name_en=name, categories=homes[:n]
        )
    sale = {"sale_price": 9950, "sale_ends": datetime(2030, 1, 2, 21, tzinfo=UTC), "grams": 1250}
    build.edit_product(
        made, variant={"barcode": "06281234567890123456", "compare_at": 15000} | sale
    )
    build.product(
        "مسودة",
        price=0,
        status="draft",
        taxable=False,
        vat_reason="VATEX-SA-29-7",
        featured=True,
        summary="قصير",
    )
    build.product(
        "طويل", description="قهوة ☕ " * 8000, description_en="<p>a</p>\n<ul><li>b</li></ul>"
    )
    build.product_with_options(shared=True)
    with editing_catalog():
        edit = load_edits([made.pk])[made.pk]
        edit.brand, product = named("دلة, وشركاه", "Dallah"), edit.product
        product.tags = [named("a|b", ""), named("جديد، مميز", "New, hot")]
        product.attributes = [
            named("النسبة: ماء", "") | {"values": [named("1:15", ""), named("1,5", "one")]},
            named("المنشأ", "Origin") | {"values": [named("اليمن", "Yemen")]},
        ]
        product.addons = [
            new_addon("text", "نقش", "Engraving", required=True, price=3050, max_length=20),
            new_addon(
                "single", "تغليف", choices=[new_choice("a|b"), new_choice("خشب", "Wood", 25)]
            ),
        ]
        product.seo_title, product.seo_description_en = "عنوان", "Text"
        vars(edit.variants[0].variant).update(
            cost=0, requires_shipping=False, taxable=False, vat_reason="VATEX-SA-35"
        )
        save_products([edit], actor="test")


def named(name, name_en):
    return {"name": name, "name_en": name_en}


@pytest.mark.parametrize(("kind", "language"), [("csv", "en"), ("csv", "ar"), ("xlsx", "ar")])
def test_an_export_changes_nothing_here_and_makes_the_same_catalog_elsewhere(kind, language):
    stock_the_shop()
    before, content = everything(), exported(kind, language)

    here = run(content)
    empty_the_shop()
    elsewhere = run(content)

    assert (here.unchanged, here.warnings, here.skipped, elsewhere.skipped) == (11, [], [], [])
    assert everything() == before
    assert run(content).unchanged == 11


@settings(max_examples=12, phases=[Phase.generate])
@given(text=st.text("=+-@'\"\\|>,;\t 0ب_x<&", min_size=1, max_size=12).map(one_line).filter(bool))
def test_any_name_sku_and_category_come_back(text):
    empty_the_shop()
    build.product(text, sku=text, categories=[build.category(text)])
    before, files = everything(), [exported("csv"), exported("xlsx")]

    for content in files:
        empty_the_shop()
        run(content)
        assert everything() == before


def test_no_cell_is_a_formula_and_codes_stay_text():
    stock_the_shop()

    cells = [cell for row in csv.reader(StringIO(exported().decode())) for cell in row]
    sheet = load_workbook(BytesIO(exported("xlsx", "ar"))).active

    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []
    assert {cell.data_type for row in sheet.iter_rows() for cell in row} <= {"s", "n", "inlineStr"}
    assert [cell.value for cell in sheet[2][:3]] == ["000", "=1+1", 120]
    assert max(len(str(cell.value)) for row in sheet.iter_rows() for cell in row) <= 32_767
    assert sheet.sheet_view.rightToLeft


def test_an_edited_export_changes_what_was_edited_and_undoes_no_sale():
    for sku in "AB":
        build.product(f"بن {sku}", sku=sku, name_en="Beans", categories=[build.category(sku)])

    def change(rows):
        rows[0] |= {"price": "99", "name_en": "", "category": ""}
        rows[1] |= {"stock": "50"}
        rows.append(dict.fromkeys(rows[0], "") | {"name": "شاي", "price": "7", "sku": "C"})

    text = edited(change)
    build.order(("A", 3), ("B", 3))
    run(text)

    assert catalog("price", "stock__quantity", "product__name_en", "product__categories__name") == [
        (9900, 7, "", None),
        (12000, 47, "Beans", "B"),
        (700, None, "", None),
    ]


def test_uploaded_pictures_are_recognised_and_can_be_reordered():
    first, second = build.picture(), build.picture("navy")
    build.product(pictures=[first, second])
    assert run(exported()).unchanged == 1

    def swap(rows):
        rows[0] |= {
            "images": " | ".join(rows[0]["images"].split(" | ")[::-1]),
            "image_alts": "| كيس",
        }

    run(edited(swap))

    shown = ProductPicture.objects.order_by("position").values_list("picture_id", "alt")
    assert list(shown) == [(second.pk, ""), (first.pk, "كيس")]


@pytest.mark.parametrize("removed", ["picture", "picture, before its job", "product"])
def test_a_picture_deleted_since_the_export_is_left_out_with_a_warning(removed):
    shared, own = build.picture("red"), build.picture("blue")
    build.product(sku="A", pictures=[shared])
    product = build.product(name="Other", sku="B", pictures=[own, shared])
    file = edited(lambda rows: [row.pop("dallah_baseline") for row in rows])
    if removed == "product":
        delete_products([product.pk])
    else:
        ProductPicture.objects.filter(product=product).delete()
    release_pictures([own.pk])
    if removed != "picture, before its job":
        build.run_jobs()

    report = run(file)

    assert ["deleted from this shop" in each.reason for each in report.warnings] == [True]
    assert list(ProductPicture.objects.values_list("picture_id", flat=True)) == [shared.pk] * 2
    assert not Job.objects.filter(queue="downloads").exists()


def sizes(name):
    """Import a product with three variants, and return all that is then stored."""
    rows = (f"T-{size},{name},200,5,قطن,المقاس,{size}" for size in "SML")
    run("\n".join(["sku,name,price,stock,summary,option1_name,option1_value", *rows]))
    return everything()


def without(rows, *columns):
    for row in rows:
        for column in columns:
            del row[column]


@pytest.mark.parametrize("name", ["ثوب", "ثوب › قطن"])
@pytest.mark.parametrize(
    "dropped", [(), ("dallah_baseline",), ("dallah_baseline", "dallah_handle")]
)
@pytest.mark.parametrize("kept", [[0, 1, 2], [2, 1, 0], [1, 2], [2]])
def test_the_labels_on_variants_rows_change_nothing(name, dropped, kept):
    if "dallah_handle" in dropped and kept == [2, 1, 0]:
        kept = [0, 2, 1]  # without handles, a product's own row has to lead
    before = sizes(name)

    def change(rows):
        assert [row["name"] for row in rows] == [name, f"{name} › M", f"{name} › L"]
        rows[2]["stock"] = "8"
        rows[:] = [rows[at] for at in kept]
        without(rows, *dropped)

    report = run(edited(change))

    assert report.skipped == []
    assert everything() == [*before[:2], [(5,), (5,), (8,)]]


@pytest.mark.parametrize("has_labels", [True, False])
def test_a_product_is_renamed_on_its_own_row_with_or_without_labels(has_labels):
    sizes("ثوب")

    def change(rows):
        for row in () if has_labels else rows:  # as earlier releases exported it
            row["name"] = ""
        rows[0]["name"] = "جلباب"
        rows.reverse()

    run(edited(change))

    assert catalog("product__name", "product__summary") == [("جلباب", "قطن")] * 3
