"""These files follow what other tools say of the two formats. Neither is a real export."""

import pytest

from dallah.shop.catalog.models import Product
from tests.support.sheets import as_xlsx, catalog, run

pytestmark = pytest.mark.usefixtures("shop")

SALLA = [
    "بيانات المنتج",
    "No.;النوع ;أسم المنتج;تصنيف المنتج;نوع المنتج;سعر المنتج;رمز المنتج sku;السعر المخفض;الوزن;"
    "وحدة الوزن;حالة المنتج;خاضع للضريبة ؟;[1] الاسم;[1] النوع;[1] القيمة;[1] الصورة / اللون",
    "1234567;منتج;ثوب;ملابس > رجالي,عروض;منتج جاهز;200;;150;0.5;kg;متاح;نعم;المقاس;نص",
    "1234568;خيار;;;;;T-52;;;;;;;;52;#ffffff",
    "1234569;خيار;;;;220;T-54;;;;;;;;54",
    "1234570;منتج;شماغ;;منتج جاهز;90;;;;;مخفي;لا",
]
ZID = (
    "sku,name_ar,name_en,weight_unit,weight,price,sale_price,quantity,categories_ar,categories_en,"
    "published,vat_free,product_page_url,has_variants,option1_name_ar,option1_name_en,"
    "option1_value_ar,option1_value_en\n"
    "رمز المنتج,الاسم بالعربية,الاسم بالإنجليزية,وحدة الوزن,الوزن,السعر\n"
    "OUD,عود,Oud,g,50,300,,,عطور,Perfumes,Yes,No,royal-oud,Yes,الحجم,Size,,\n"
    "OUD-S,,,,,,,4,,,,,,No,,,صغير,Small\n"
    "OUD-L,,,,,500,450,infinite,,,,,,No,,,كبير,Large\n"
    ",,Musk,kg,1,80,,2,,,No,Yes,,No,,,,\n"
)


def test_salla():
    content = as_xlsx(line.split(";") for line in SALLA)

    report = run(content)

    assert (report.format, report.skipped) == ("salla", [])
    assert report.unread_columns == ["[1] النوع", "[1] الصورة / اللون"]
    assert catalog(
        "choices", "price", "sale_price", "grams", "product__status", "product__taxable"
    ) == [
        (["52"], 20000, 15000, 500, "published", True),
        (["54"], 22000, None, 500, "published", True),
        ([], 9000, None, 0, "draft", False),
    ]
    assert Product.objects.get(name="ثوب").categories.count() == 2
    assert run(content).unchanged == 2


def test_each_variant_of_a_sold_out_salla_product_has_its_own_stock():
    run(as_xlsx(line.replace("متاح", "نفد").replace("مخفي", "نفد").split(";") for line in SALLA))

    stocks = catalog("stock_id", "stock__quantity", "product__status")

    assert [row[1:] for row in stocks] == [(0, "published")] * 3
    assert len({row[0] for row in stocks}) == 3


def test_zid():
    report = run(ZID)

    assert (report.format, report.skipped, report.warnings) == ("zid", [], [])
    assert catalog(
        "product__slug", "price", "sale_price", "grams", "stock__quantity", "product__taxable"
    ) == [
        ("royal-oud", 30000, None, 50, 4, True),
        ("royal-oud", 50000, 45000, 50, None, True),
        ("musk", 8000, None, 1000, 2, False),
    ]
    oud = Product.objects.get(name="عود")
    assert [each.label for each in oud.variants.order_by("pk")] == ["Small", "Large"]
    assert oud.categories.get().label == "Perfumes"
    assert run(ZID).unchanged == 2
