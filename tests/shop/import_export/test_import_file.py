import pytest

from dallah.infra.database.batches import Pace
from dallah.infra.pagecache.models import Purge
from dallah.shop.catalog.categories import save_category
from dallah.shop.catalog.editing import delete_products
from dallah.shop.catalog.models import Category, Product, StockMove
from dallah.shop.catalog.surrogate_keys import product_key
from dallah.shop.import_export import applying
from dallah.shop.integrity import find_problems
from dallah.shop.search.models import Document
from tests.support import build
from tests.support.sheets import catalog, run

pytestmark = pytest.mark.usefixtures("shop")


def test_new_products_are_published_unless_they_have_no_price():
    report = run("sku,name,price,stock\nA,بن,120,5\nB,شاي,7,\nC,كوب,,1\nD,هدية,0,1")

    assert catalog() == [
        ("A", "بن", 12000, 5, "published"),
        ("B", "شاي", 700, None, "published"),
        ("C", "كوب", 0, 1, "draft"),
        ("D", "هدية", 0, 1, "draft"),
    ]
    assert (report.products, report.variants, [w.row for w in report.warnings]) == (4, 4, [4, 5])
    assert set(StockMove.objects.values_list("reason", "actor")) == {("import", "test")}


def test_a_draft_that_lacked_a_price_is_published_when_it_gets_one():
    run("sku,name,price\nA,بن,")

    run("sku,name,price\nA,بن,5")

    assert catalog() == [("A", "بن", 500, None, "published")]


def test_importing_again_rewrites_nothing():
    text = "sku,name,price,stock,description,category\nA,بن,5,2,R&D <3,قهوة > بن\n,شاي,7,,,بن\n"
    run(text)
    before = list(Product.objects.values()), Purge.objects.count()

    report = run(text)

    assert (report.products, report.unchanged) == (2, 2)
    assert (list(Product.objects.values()), Purge.objects.count()) == before
    assert Category.objects.count() == 2


def test_what_the_file_does_not_give_stays():
    made = build.product("بن", sku="A", stock=4, status="draft", name_en="Beans")

    report = run("sku,name,price,name_en\nA,بن هرري,,")

    assert catalog() == [("A", "بن هرري", 12000, 4, "draft")]
    assert Product.objects.get().name_en == "Beans"
    assert report.warnings == [(2, "The price is blank or zero, so the old price stays.")]
    assert product_key(made.pk) in Purge.objects.latest("pk").keys.split()


def test_rows_update_variants_without_renaming_their_product():
    build.product_with_options("بن")

    run("sku,name,price,stock\nCO-250,ربع,55,1\nCO-500,نصف,95,2")

    assert catalog() == [
        ("CO-250", "بن", 5500, 1, "published"),
        ("CO-500", "بن", 9500, 2, "published"),
    ]
    assert list(find_problems()) == []


def test_a_stock_file_updates_known_skus_and_reports_the_others():
    build.product("بن", sku="A")

    report = run("sku,stock\nA,3\nB,4")

    assert catalog() == [("A", "بن", 12000, 3, "published")]
    assert report.skipped == [(3, "The shop has no product “B”. Give it a name to add it.")]


def test_a_shared_stock_takes_one_quantity():
    build.product_with_options(shared=True)

    report = run("sku,stock\nCO-250,3\nCO-500,4")

    assert (build.stock_of("CO-500"), [note.row for note in report.skipped]) == (3, [3])


def test_a_product_without_a_sku_is_found_by_name_and_can_gain_one():
    run("name,price\nبن,5")
    run("name,price\nبن,6")

    run("sku,name,price\nA,بن,7")

    assert catalog() == [("A", "بن", 700, None, "published")]


def test_a_sku_that_the_shop_invents_does_not_capture_a_later_row():
    first = build.product().pk + 1
    rows = [f",بن {n},5" for n in range(5)] + [f"D{first}-1,شاي,7"]

    run("\n".join(["sku,name,price", *rows]))

    assert Product.objects.count() == 7


def test_products_with_one_name_get_numbered_addresses():
    run("sku,name,price\n" + "".join(f"S{n},بن,5\n" for n in range(12)))

    slugs = list(Product.objects.order_by("pk").values_list("slug", flat=True))
    assert slugs == ["بن", *(f"بن-{n}" for n in range(2, 13))]


def test_other_categories_stay_until_the_file_moves_the_product():
    made = build.product(sku="A", categories=[build.category("قهوة"), build.category("عروض")])

    run("sku,price,category\nA,5,قهوة")
    assert made.categories.count() == 2

    run("sku,price,category\nA,5,شاي")
    assert [each.name for each in made.categories.all()] == ["شاي"]


def test_a_dry_run_writes_nothing_and_reports_the_same():
    text = f"sku,name,price,category\nA,بن,5,قهوة\nB,شاي,,\nC,{'x' * 256},5,\nD,,5,"

    rehearsed = run(text, dry_run=True)

    assert (catalog(), Category.objects.count(), Purge.objects.count()) == ([], 0, 0)
    assert (rehearsed.products, [note.row for note in rehearsed.skipped]) == (2, [4, 5])
    assert run(text) == rehearsed


def test_an_interrupted_import_can_be_run_again(monkeypatch):
    text = "sku,name,price,stock\n" + "".join(f"S{n},بن {n},5,2\n" for n in range(10))
    save = applying.write_products

    def save_then_stop(*arguments):
        save(*arguments)
        if Product.objects.count() > 1:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(applying, "write_products", save_then_stop)
        with pytest.raises(KeyboardInterrupt):
            run(text)
    assert catalog() == [("S0", "بن 0", 500, 2, "published")]

    assert run(text).unchanged == 1
    assert (len(catalog()), list(find_problems())) == (10, [])


def test_a_row_without_a_sku_finds_the_one_product_of_its_name():
    build.product("بن", sku="A")
    for sku in "BC":
        build.product("شاي", sku=sku)

    report = run("name,price\nبن,7\nشاي,9")

    assert catalog("sku", "price") == [("A", 700), ("B", 12000), ("C", 12000)]
    assert [note.row for note in report.skipped] == [3]


def test_rows_with_options_are_one_product():
    text = "الاسم,اسم الخيار 1,قيمة الخيار 1,السعر\n"
    text += "ثوب,المقاس,52,200\n,,54,210\nشماغ,,,90\nثوب,,56,220"

    report = run(text)

    assert (report.products, report.variants, run(text).unchanged) == (2, 4, 2)


def test_products_are_found_by_their_category_also_when_it_is_renamed(visitor):
    def found(word):
        return len(visitor.get("/api/v1/products", params={"q": word}).json()["items"])

    run("name,price,category\nهرري,5,قهوة")
    assert found("قهوة") == 1

    category = Category.objects.get()
    category.name = "محاصيل"
    save_category(category)
    build.run_jobs()

    assert (found("قهوة"), found("محاصيل")) == (0, 1)


@pytest.mark.parametrize(
    "earlier",
    [
        ["Handle,Title,Variant SKU,Variant Price\ntea,شاي,A,5"],
        ["sku,name,price\nA,بن,5", "sku,name\nA,شاي"],
        ["sku,name,price\nB,شاي!,5\nC,(شاي),5\nA,شاي,5"],
    ],
)
def test_a_name_finds_its_product_whatever_its_address(earlier):
    for file in earlier:
        run(file)

    report = run("name,price\nشاي,7")

    assert (report.created, catalog("sku", "price")[-1]) == (0, ("A", 700))


def test_large_batches_store_what_single_rows_store(monkeypatch):
    text = "sku,name,price,stock,category,brand\n" + "".join(
        f"S{n},قهوة {n % 7},{5 + n},{n % 4},بن > صنف {n % 3},ماركة {n % 2}\n" for n in range(130)
    )

    def stored(size):
        monkeypatch.setattr(Pace, "size", property(lambda _: size, lambda *_: None), raising=False)
        run(text)
        terms = dict(Document.objects.values_list("id", "terms"))
        columns = ("product__slug", "sku", "price", "stock__quantity", "product__categories__name")
        rows = [(terms[pk], *rest) for pk, *rest in catalog("product_id", *columns)]
        assert list(find_problems()) == []
        delete_products(list(terms))
        return rows

    together = stored(180)

    assert (len(together), together) == (130, stored(30))
