import pytest

from dallah.shop.accounts.models import LogEntry
from dallah.shop.bulk_edits import applying, editing, jobs, previewing
from dallah.shop.bulk_edits.models import BulkEdit, BulkItem
from dallah.shop.catalog.categories import delete_category
from dallah.shop.catalog.editing import delete_products
from dallah.shop.catalog.models import Product, Variant
from dallah.shop.pictures.models import Picture
from dallah.web.backoffice import listing
from dallah.web.backoffice.products import bulk
from dallah.web.backoffice.products.jobs import select_bulk_products
from tests.support import build
from tests.support.html import Page
from tests.support.together import together
from tests.web.backoffice.browsing import form_at, press

START = "/admin/products/bulk/new/"


def preview(client, action, products=(), *, query="", **options):
    """Return the address of the preview. With no products, take all that match."""
    chosen = {"product": [each.pk for each in products]} if products else {"scope": "all"}
    response = press(client, START + query, action=action, **chosen)
    if options:
        response = form_at(client, response.headers["Location"], next(iter(options))).submit(
            options
        )
    assert response.status_code == 302
    return response.headers["Location"]


def text(client, path):
    return Page(client.get(path)).text.replace("\u00a0", " ")


def prices():
    return list(Variant.objects.order_by("pk").values_list("price", flat=True))


def found(visitor, words):
    return [each["name"] for each in visitor.get(f"/api/v1/products?q={words}").json()["items"]]


@pytest.fixture
def twelve(owner, monkeypatch):
    """A confirmed rise of 10%, which waits for its job and takes several batches."""
    monkeypatch.setattr(editing, "MOST_IN_A_REQUEST", 3)
    for _ in range(12):
        build.product(price=10000)
    press(owner, path := preview(owner, "raise_prices", rate="10"))
    return path


def test_prices_are_previewed_then_changed_once_and_logged(owner, visitor):
    a, b = build.product("A", sku="A", price=4500), build.product_with_options("B")
    build.product("Other", price=700)
    build.edit_product(a, variant={"compare_at": 6000, "sale_price": 3999})
    visitor.get(a.path)

    path = preview(owner, "raise_prices", [a, b], rate="١٠٪")
    shown = text(owner, path)
    assert "A Price SAR 45.00 SAR 50.00 Price before SAR 60.00 SAR 66.00" in shown
    assert "500 g · Price SAR 90.00 SAR 99.00" in shown
    assert prices() == [4500, 5000, 9000, 700]
    build.order(("A", 2))
    press(owner, path), press(owner, path)
    jobs.run_bulk_edit.call(BulkEdit.objects.get().pk)

    assert prices() == [5000, 5500, 9900, 700]
    assert (build.stock_of("A"), "43.99" in visitor.get(a.path).text) == (8, True)
    assert "Products changed: 2." in text(owner, path)
    entry = LogEntry.objects.get(subject_model="product", subject_id=str(a.pk))
    assert entry.actor == "owner@example.com"
    assert {each["field"]: each["new"]["amount"] for each in entry.changes} == {
        "variant.price": 5000,
        "variant.compare_at": 6600,
        "variant.sale_price": 4399,
    }
    assert "Changed it as part of a bulk change." in text(owner, "/admin/log/")


def test_an_edit_since_the_preview_is_never_undone(owner):
    repriced, renamed, gone = (build.product(price=10000) for _ in range(3))
    path = preview(owner, "lower_prices", rate="20")
    build.edit_product(repriced, variant={"price": 7000})
    build.edit_product(renamed, name="جديد")
    delete_products([gone.pk])
    build.product(price=10000)  # it matches, but was not previewed
    assert "Skipped: edited since the preview" in text(owner, path)

    press(owner, path)

    assert prices() == [7000, 8000, 10000]
    assert Product.objects.get(pk=renamed.pk).name == "جديد"
    assert "Changed (1) Skipped: edited since the preview (1) Skipped: deleted (1)" in text(
        owner, path
    )


def test_two_previews_of_one_rise_raise_it_once(owner):
    build.product(price=10000)

    for path in [preview(owner, "raise_prices", rate="10") for _ in range(2)]:
        press(owner, path)

    assert prices() == [11000]


def test_a_job_that_dies_in_a_batch_goes_on_where_it_was(owner, twelve, monkeypatch):
    write, edit_id = applying.write_products, BulkEdit.objects.get().pk
    assert prices() == [10000] * 12

    def dying(*arguments):
        write(*arguments)
        if prices().count(11000) > 5:
            raise SystemExit

    monkeypatch.setattr(applying, "write_products", dying)
    with pytest.raises(SystemExit):
        jobs.run_bulk_edit.call(edit_id)
    monkeypatch.setattr(applying, "write_products", write)
    assert owner.get(f"{twelve}progress/").json() == {
        "busy": True,
        "done": 5,
        "total": 12,
        "text": "Products done: 5 of 12",
    }
    build.run_jobs("run_bulk_edit")

    assert prices() == [11000] * 12
    assert LogEntry.objects.filter(subject_model="product").count() == 12
    assert owner.get(f"{twelve}progress/").json()["busy"] is False


def test_two_runs_at_once_change_each_product_once(twelve):
    edit_id = BulkEdit.objects.get().pk

    assert together(2, lambda _: applying.apply_bulk_edit(edit_id)) == [None, None]

    assert prices() == [11000] * 12
    assert set(BulkItem.objects.values_list("outcome", flat=True)) == {"changed"}


def test_a_stopped_edit_changes_no_more(owner, twelve):
    assert "Under way" in text(owner, "/admin/products/bulk/")

    press(owner, f"{twelve}stop/"), press(owner, twelve)
    build.run_jobs("run_bulk_edit")

    assert prices() == [10000] * 12
    assert "Not changed (12)" in text(owner, twelve)


def test_all_that_match_is_every_page_of_the_search_and_filters(owner, visitor, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    top = build.category()
    inner = build.category("داكن", top)
    wanted = [build.product(f"إبريق {n}", categories=[inner]) for n in range(3)]
    build.product("إبريق بعيد"), build.product("فنجان", categories=[top])
    query = f"?q=ابريق&category={top.pk}"
    assert "All that match, on every page" in text(owner, f"/admin/products/{query}")

    press(owner, preview(owner, "unpublish", query=query))

    assert list(Product.objects.filter(status="draft").order_by("pk")) == wanted
    assert found(visitor, "إبريق") == ["إبريق بعيد"]


def test_publishing_skips_a_product_without_a_price(owner, visitor):
    build.product("هيل", status="draft"), build.product(status="draft", price=0), build.product()

    press(owner, path := preview(owner, "publish"))

    assert "Changed (1) Needs no change (1) Skipped: has no price (1)" in text(owner, path)
    assert found(visitor, "هيل") == ["هيل"]


@pytest.mark.parametrize(("action", "homes"), [("move", ["هدايا"]), ("add_to", ["قهوة", "هدايا"])])
def test_a_products_new_category_brings_its_sale(owner, visitor, action, homes):
    made = build.product(categories=[build.category()], price=10000)
    gifts = build.category("هدايا")
    build.sale(2500, categories=[gifts])

    press(owner, preview(owner, action, [made], category=str(gifts.pk)))

    assert [each.name for each in made.categories.order_by("pk")] == homes
    assert visitor.get(f"/api/v1/products/{made.slug}").json()["variants"][0]["price"] == "75.00"


def test_a_deleted_category_neither_takes_products_nor_widens_a_selection(owner):
    made, gifts = build.product(categories=[build.category()]), build.category("هدايا")
    path = preview(owner, "move", [made], category=str(gifts.pk))
    delete_category(gifts.pk)

    press(owner, path)
    back = preview(owner, "unpublish", query=f"?category={gifts.pk}")

    assert "has been deleted. Select again." in text(owner, back)
    assert "Skipped: the category was deleted (1)" in text(owner, path)
    assert made.categories.get().name == "قهوة"


@pytest.mark.parametrize("shared", [False, True])
def test_a_copy_is_a_draft_with_its_own_skus_and_no_stock(owner, shared):
    made = build.product_with_options(shared=shared, name_en="Colombian", featured=True)
    made.categories.add(build.category())
    made.gallery.create(picture=Picture.objects.create(digest="a"), position=0, alt="كيس")
    build.edit_product(made, variant={"barcode": "96385074", "cost": 2000})

    path = preview(owner, "duplicate", [made])
    press(owner, path), press(owner, path)

    copy = Product.objects.exclude(pk=made.pk).get()
    assert (copy.name_en, copy.status, copy.featured) == ("Colombian (copy)", "draft", False)
    assert [
        (v.sku, v.price, v.cost, v.barcode, v.quantity) for v in copy.variants.order_by("pk")
    ] == [
        (f"D{copy.pk}-1", 5000, 2000, "", 0),
        (f"D{copy.pk}-2", 9000, None, "", 0),
    ]
    assert (copy.categories.get().name, copy.gallery.get().alt) == ("قهوة", "كيس")
    assert (build.stock_of("CO-250"), made.gallery.count()) == (10, 1)
    assert LogEntry.objects.filter(subject_model="product", subject_id=str(copy.pk)).count() == 1


@pytest.mark.parametrize("rate", ["", "0", "100", "-5", "ten"])
def test_a_bad_percentage_is_refused_beside_its_field(owner, rate):
    form = form_at(owner, preview(owner, "lower_prices", [build.product()]), "rate")

    response = form.submit({"rate": rate})

    assert (response.status_code, 'id="id_rate_error"' in response.text) == (422, True)
    assert not BulkEdit.objects.exists()


@pytest.mark.parametrize(
    "sent",
    [
        {"action": "publish"},
        {"action": "burn", "product": "1"},
        {"action": "publish", "scope": "all"},
    ],
)
def test_an_empty_choice_goes_back_to_the_list(owner, sent):
    response = press(owner, f"{START}?tab=draft", **sent)

    assert response.headers["Location"] == "/admin/products/?tab=draft"
    assert not BulkEdit.objects.exists()


def test_only_those_who_edit_the_catalog_have_it(signed_in):
    made, packer = build.product(), signed_in("fulfilment")

    assert 'name="product"' not in packer.get("/admin/products/").text
    assert press(packer, START, action="unpublish", product=made.pk).status_code == 403


def test_old_edits_are_pruned_unless_they_still_run(owner, twelve):
    preview(owner, "publish")
    for edit in BulkEdit.objects.all():
        BulkEdit.objects.filter(pk=edit.pk).update(created_at=edit.created_at - jobs.KEEP_FOR)

    jobs.prune_bulk_edits.call()

    assert (BulkEdit.objects.get().state, BulkItem.objects.count()) == ("running", 12)


def test_a_job_prepares_a_long_preview_once_and_nothing_is_confirmed_before(owner, monkeypatch):
    monkeypatch.setattr(editing, "MOST_PREVIEWED_IN_A_REQUEST", 2)
    ids = [build.product(price=10000).pk for _ in range(3)]
    path = preview(owner, "raise_prices", rate="10")
    press(owner, path)
    assert ("Products done: 0 of 3" in text(owner, path), prices()) == (True, [10000] * 3)

    slow = BulkEdit.objects.get()
    together(2, lambda _each: jobs.prepare_bulk_edit.call(slow.pk, ids, "SAR"))
    BulkEdit.objects.update(state="preparing")  # as if the worker had died just before the end
    previewing.fill_preview(slow, ids, "SAR")
    build.run_jobs("prepare_bulk_edit")
    press(owner, path)

    assert (BulkItem.objects.count(), prices()) == (3, [11000] * 3)


def test_a_job_selects_many_products_once_by_the_lists_filters(owner, monkeypatch):
    monkeypatch.setattr(bulk, "MOST_PREVIEWED_IN_A_REQUEST", 1)
    coffee = build.category()
    for name, homes in (("هيل", [coffee]), ("هيل", [coffee]), ("هيل", []), ("بن", [coffee])):
        build.product(name, price=10000, categories=homes)
    path = preview(owner, "raise_prices", query=f"?q=هيل&category={coffee.pk}", rate="10")
    press(owner, path)
    assert owner.get(f"{path}progress/").json() == {"busy": True, "text": "", "done": 0, "total": 0}

    build.run_jobs("select_bulk_products")
    select_bulk_products.call(BulkEdit.objects.get().pk, "", "SAR")  # a repeat selects no more
    build.run_jobs("prepare_bulk_edit")
    press(owner, path)

    assert prices() == [11000, 11000, 10000, 10000]
    previewed = ("owner@example.com", [{"code": "bulk.previewed", "count": 2}])
    assert previewed in LogEntry.objects.values_list("actor", "actions")


def test_a_category_that_is_deleted_before_the_job_selects_nothing(owner, monkeypatch):
    monkeypatch.setattr(bulk, "MOST_PREVIEWED_IN_A_REQUEST", 0)
    build.product(categories=[coffee := build.category()])
    path = preview(owner, "unpublish", query=f"?category={coffee.pk}")

    delete_category(coffee.pk)
    build.run_jobs()

    assert "None of these products would change." in text(owner, path)
    assert not BulkItem.objects.exists()
