import gzip
import random
import zlib
from datetime import timedelta
from io import BytesIO
from xml.etree import ElementTree

import pytest
from django.utils import timezone
from PIL import Image

from dallah.infra.outbox.models import Job
from dallah.infra.pagecache.models import Purge
from dallah.shop.catalog.brands import save_brand
from dallah.shop.catalog.categories import delete_category
from dallah.shop.catalog.editing import delete_products
from dallah.shop.catalog.models import Product, Variant
from dallah.shop.feeds import changes, jobs, ranges
from dallah.shop.feeds.deflate import GzipJoiner
from dallah.shop.feeds.models import Feed, Omission, Part, Range, Refresher
from dallah.shop.feeds.serving import ask_for_feeds
from dallah.shop.feeds.vendors import VENDORS
from dallah.shop.pictures.jobs import store_sizes
from dallah.shop.pictures.models import Picture
from dallah.shop.pictures.uploads import add_picture
from dallah.shop.store.editing import editing_store
from dallah.web.endpoints import feeds as endpoint
from tests.support import build
from tests.support.html import Page
from tests.web.backoffice.conftest import owner, signed_in  # noqa: F401

G = "{http://base.google.com/ns/1.0}"
# From each vendor's own list: see docs/feeds.md.
_ALL = {"title", "description", "link", "image_link", "availability", "price"}
REQUIRED = {
    "google": {"id", *_ALL},
    "meta": {"id", "condition", "brand", *_ALL},
    "tiktok": {"sku_id", "condition", "brand", *_ALL},
    "snap": {"id", "condition", "brand", *_ALL},
}


@pytest.fixture(autouse=True)
def _one_product_a_range(shop, monkeypatch, configure):
    configure(public_url="http://shop.test")
    monkeypatch.setattr(endpoint, "FIRST_WAIT_SECONDS", 0)
    for module in (changes, ranges):
        monkeypatch.setattr(module, "IDS_PER_RANGE", 1)


@pytest.fixture
def written(monkeypatch):
    """The ids of the products that have been written again."""
    numbers = []

    def write_range(number, *rest):
        numbers.append(number)
        return ranges.write_range(number, *rest)

    monkeypatch.setattr(jobs, "write_range", write_range)
    return numbers


def picture(side=600, colour=(160, 82, 45, 255)):
    Image.new("RGBA", (side, side), colour).save(file := BytesIO(), "WEBP", method=0)
    sizes = store_sizes([(side, side, file.getvalue())])
    return Picture.objects.create(digest=sizes[0][2], sizes=sizes)


def listed(name="بن", **fields):
    return build.product(name, pictures=[Picture.objects.first() or picture()], **fields)


def refresh():
    jobs.refresh_feeds.call(Refresher.objects.get().turn)


def start():
    ask_for_feeds(VENDORS, fetching=True)
    refresh()


def items(visitor, vendor="google"):
    response = visitor.get(f"/feeds/{vendor}.xml")
    assert response.status_code == 200
    root = ElementTree.fromstring(response.content)
    found = [{e.tag.removeprefix(G): e.text for e in item} for item in root.iter("item")]
    return {item["id"]: item for item in found}


def travel(monkeypatch, **by):
    moment = timezone.now() + timedelta(**by)
    monkeypatch.setattr(timezone, "now", lambda: moment)


def test_a_first_fetch_starts_only_its_own_feed_and_gets_it_once_the_worker_has_run(
    visitor, monkeypatch
):
    listed(sku="A")
    build.order(("A", 1))
    assert not Job.objects.filter(task__contains="feeds").exists()

    early = visitor.get("/feeds/meta.xml")
    monkeypatch.setattr(endpoint, "FIRST_WAIT_SECONDS", 5)
    monkeypatch.setattr(endpoint.time, "sleep", lambda _: build.run_jobs("refresh_feeds"))

    assert (early.status_code, early.headers["Retry-After"]) == (503, "60")
    assert list(items(visitor, "meta")) == ["A"]
    assert set(Part.objects.values_list("vendor", flat=True)) == {"meta"}
    assert visitor.get("/feeds/bing.xml").status_code == 404


@pytest.mark.parametrize("vendor", VENDORS)
def test_the_barest_product_has_every_field_that_its_vendor_requires(visitor, vendor):
    listed("هيل\uffff <b>& ☕", sku="A&B", stock=0)
    start()

    item = items(visitor, vendor)["A&B"]

    assert REQUIRED[vendor] <= {name for name, text in item.items() if text}
    assert item["availability"] == ("out_of_stock" if vendor == "google" else "out of stock")
    assert item["title"] == ("هيل <b>&" if vendor == "tiktok" else "هيل <b>& ☕")
    assert (item["price"], "sale_price" in item) == ("120.00 SAR", False)
    assert item.get("identifier_exists") == ("no" if vendor == "google" else None)
    image = Image.open(BytesIO(visitor.get(item["image_link"]).content))
    assert (image.format, image.size) == ("WEBP" if vendor == "google" else "JPEG", (600, 600))


def test_a_clear_background_is_white_in_a_jpeg(visitor):
    url = picture(colour=(0, 0, 0, 0)).url(600).replace(".webp", ".jpg")

    assert Image.open(BytesIO(visitor.get(url).content)).getpixel((5, 5)) == (255, 255, 255)
    assert visitor.get(f"/media/{'0' * 24}.jpg").status_code == 404


def test_each_variant_is_an_item_that_agrees_with_the_page_it_links_to(visitor):
    with editing_store() as store:
        store.prices_include_tax = False
    variants = [("W", 10000, 9, "أبيض"), ("G", 20000, 0, "رمادي")]
    shelf = build.category("ثياب", build.category("رجال"))
    made = build.product_with_variants(
        "ث" * 200,
        ["اللون"],
        *variants,
        brand="دلة",
        categories=[shelf],
        attributes=[build.attribute("الجنس", "رجالي")],
    )
    cover, own = picture(), picture(700)
    made.gallery.create(picture=cover, position=0)
    made.gallery.create(picture=own, position=1)
    build.edit_product(made, variant={"sale_price": 8000, "picture": own})
    start()

    white, grey = items(visitor).values()

    assert (white["price"], white["sale_price"]) == ("115.00 SAR", "92.00 SAR")
    assert (grey["price"], grey["availability"]) == ("230.00 SAR", "out_of_stock")
    assert white["item_group_id"] == grey["item_group_id"] == f"product-{made.pk}"
    assert (white["color"], white["gender"], white["brand"]) == ("أبيض", "male", "دلة")
    assert (len(grey["title"]), grey["title"][-7:]) == (150, "(رمادي)")
    assert white["product_type"] == "رجال > ثياب"
    for item, shown in ((white, own), (grey, cover)):
        page = Page(visitor.get(item["link"]))
        amount = page.all("meta", property="product:price:amount")[0]["content"]
        assert item.get("sale_price", item["price"]) == f"{amount} SAR"
        assert item["image_link"].endswith(shown.url(1600))


def test_a_sale_starts_and_ends_with_no_write(visitor, monkeypatch):
    made, now = listed(sku="A"), timezone.now()
    period = {"sale_starts": now + timedelta(minutes=10), "sale_ends": now + timedelta(minutes=30)}
    build.edit_product(made, variant={"sale_price": 9000, **period})
    start()
    seen = [items(visitor)["A"]]

    for _ in range(2):
        travel(monkeypatch, minutes=20)
        refresh()
        seen.append(items(visitor)["A"])

    assert [item.get("sale_price") for item in seen] == [None, "90.00 SAR", None]
    assert seen[1]["sale_price_effective_date"].endswith(f"/{period['sale_ends']:%Y-%m-%dT%H:%M}Z")


def test_a_sale_has_no_end_date_if_the_page_will_not_go_back_to_the_struck_price(visitor):
    ends = timezone.now() + timedelta(days=1)
    prices = {"compare_at": 15000, "sale_price": 9000, "sale_ends": ends}
    build.edit_product(listed(sku="A"), variant=prices)
    start()

    item = items(visitor)["A"]

    assert (item["price"], item["sale_price"]) == ("150.00 SAR", "90.00 SAR")
    assert "sale_price_effective_date" not in item


def test_a_change_rewrites_only_what_it_touches(visitor, written):
    shelf = build.category()
    a, b = listed(sku="A", stock=20, brand="دلة"), listed(sku="B", categories=[shelf])
    start()

    def rewritten():
        written.clear()
        refresh()
        return written

    assert rewritten() == []
    build.order(("A", 1))
    with editing_store() as store:
        store.cod_fee = 500
    assert rewritten() == []
    build.order(("B", 10))
    assert (rewritten(), items(visitor)["B"]["availability"]) == ([b.pk], "out_of_stock")
    build.edit_product(a, variant={"price": 500})
    assert (rewritten(), items(visitor)["A"]["price"]) == ([a.pk], "5.00 SAR")
    brand = Product.objects.get(pk=a.pk).brand
    brand.name = "ركوة"
    save_brand(brand)
    assert (rewritten(), items(visitor)["A"]["brand"]) == ([a.pk], "ركوة")
    delete_category(shelf.pk)
    assert (rewritten(), "product_type" in items(visitor)["B"]) == ([b.pk], False)
    with editing_store() as store:
        store.prices_include_tax = False
    assert (rewritten(), items(visitor)["A"]["price"]) == ([a.pk, b.pk], "5.75 SAR")
    c = listed(sku="C")
    delete_products([a.pk])
    build.edit_product(b, status="draft")
    assert (rewritten(), list(items(visitor))) == ([a.pk, b.pk, c.pk], ["C"])


def test_a_purge_that_commits_after_a_later_one_is_not_missed(visitor):
    made = listed(sku="A")
    gap = Purge.objects.create(keys="listings")
    Purge.objects.create(keys="listings")
    Purge.objects.filter(pk=gap.pk).delete()
    start()

    Variant.objects.update(price=700)
    Purge.objects.create(pk=gap.pk, created_at=gap.created_at, keys=f"product:{made.pk}")
    refresh()

    assert items(visitor)["A"]["price"] == "7.00 SAR"


def test_after_a_pause_longer_than_the_purge_log_everything_is_rewritten(visitor, monkeypatch):
    made = listed(sku="A")
    start()
    build.edit_product(made, variant={"price": 700})
    Purge.objects.all().delete()
    travel(monkeypatch, hours=3)

    refresh()

    assert items(visitor)["A"]["price"] == "7.00 SAR"


def test_a_feed_is_not_served_until_it_is_whole_nor_while_it_is_empty(visitor, monkeypatch):
    made = [listed(sku="A"), listed(sku="B")]
    monkeypatch.setattr(jobs, "RUN_SECONDS", 0)
    start()
    assert (Part.objects.count(), visitor.get("/feeds/google.xml").status_code) == (4, 503)
    refresh()
    assert list(items(visitor)) == ["A", "B"]

    delete_products([each.pk for each in made])
    build.run_jobs("none")
    refresh()
    refresh()

    assert visitor.get("/feeds/google.xml").status_code == 404


def test_a_run_that_was_taken_over_stores_nothing(visitor, monkeypatch):
    made = listed(sku="A")

    def slow_write(*arguments):
        old = ranges.write_range(*arguments)
        monkeypatch.setattr(jobs, "write_range", ranges.write_range)
        build.edit_product(made, variant={"price": 700})
        refresh()  # as when its lease has run out
        return old

    monkeypatch.setattr(jobs, "write_range", slow_write)
    start()

    assert items(visitor)["A"]["price"] == "7.00 SAR"


def test_feeds_that_nobody_fetches_are_dropped_with_their_job(monkeypatch):
    listed()
    build.product()
    ask_for_feeds(VENDORS, fetching=False)
    ask_for_feeds(["snap"], fetching=True)
    refresh()

    travel(monkeypatch, days=3)
    refresh()
    assert set(Part.objects.values_list("vendor", flat=True)) == {"snap"}
    travel(monkeypatch, days=33)
    build.run_jobs("refresh_feeds")

    assert not [
        model for model in (Feed, Part, Range, Omission, Refresher) if model.objects.count()
    ]
    assert not Job.objects.exclude(due_at=None).exists()


def test_a_fetch_restarts_a_chain_of_jobs_that_has_died(visitor, monkeypatch):
    listed()
    start()
    Job.objects.all().delete()
    travel(monkeypatch, minutes=11)

    items(visitor)

    assert Job.objects.get().args == [Refresher.objects.get().turn]


def test_the_back_office_gives_the_addresses_and_says_what_is_left_out(owner, visitor):  # noqa: F811
    listed(sku="A")
    listed("Long", sku="L" * 51)
    build.product("Small", sku="S", pictures=[picture(300)])
    build.product("Bare")
    build.product("Draft", status="draft")
    build.product("Waiting", sku="W", pictures=[add_picture(build.image_bytes())])
    assert "Being prepared" in owner.get("/admin/feeds/").text
    refresh()

    page = Page(owner.get("/admin/feeds/"))

    assert page.all("input", value="http://shop.test/feeds/tiktok.xml")
    assert "Long Its SKU is too long. Shorten it to 50 characters. Left out of: Google" in page.text
    assert (
        "pixels. Left out of: Google Merchant Center, Meta (Facebook and Instagram), TikTok Long"
        in page.text
    )
    assert "Bare It has no picture" in page.text
    assert "Waiting It has no picture" in page.text
    assert "Draft It" not in page.text
    assert list(items(visitor, "snap")) == ["A", "L" * 51, "S"]
    build.run_jobs("resize_picture")
    refresh()
    assert list(items(visitor)) == ["A", "W"]
    assert "Waiting" not in Page(owner.get("/admin/feeds/")).text


def test_a_feed_has_its_true_length_with_and_without_gzip(visitor):
    listed(), listed()
    start()

    def raw(accepted, method="GET"):
        with visitor.stream(method, "/feeds/meta.xml", headers={"Accept-Encoding": accepted}) as r:
            return b"".join(r.iter_raw()), int(r.headers["Content-Length"])

    (packed, packed_length), (plain, plain_length) = raw("gzip, br"), raw("gzip;q=0")

    assert (len(packed), len(plain)) == (packed_length, plain_length)
    assert gzip.decompress(packed) == plain
    assert raw("identity", "HEAD") == (b"", plain_length)


@pytest.mark.parametrize(
    ("clients", "statuses"),
    [("12345", [200, 200, 200, 200, 429]), ("11112", [200, 200, 429, 429, 200])],
)
def test_slow_downloads_take_neither_every_thread_nor_another_clients_turn(
    client, clients, statuses
):
    listed()
    start()

    open_ones = [client.get("/feeds/meta.xml", REMOTE_ADDR=f"192.0.2.{n}") for n in clients]
    for response in open_ones:
        response.close()
    later = client.get("/feeds/meta.xml", REMOTE_ADDR="192.0.2.1")
    later.close()

    assert [each.status_code for each in (*open_ones, later)] == [*statuses, 200]


def test_joined_pieces_are_one_gzip_member():
    chance, joiner = random.Random(1), GzipJoiner(file := BytesIO())
    texts = ["".join(chance.choices("قهوة <g>", k=size)) for size in (0, 1, 70_000, 2**16, 9)]
    for text in texts:
        joiner.add_text(text)
    joiner.finish()

    assert zlib.decompress(file.getvalue(), wbits=31).decode() == "".join(texts)
