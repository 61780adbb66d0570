import pytest
from django.db import connection, transaction

from dallah.infra.outbox.models import Job
from dallah.shop.catalog.models import Product, ProductPicture
from dallah.shop.pictures.models import Picture
from dallah.web.backoffice.import_export.pictures import FailedPictureList
from tests.support import build
from tests.support.remote import Remote
from tests.support.sheets import run
from tests.web.backoffice.browsing import press
from tests.web.backoffice.test_import import act, upload, words, work

COMPLETE = "The pictures are complete"


@pytest.fixture
def remote(shop, configure):
    configure(allow_private_addresses="on")
    with Remote() as server:
        server.replies["/good.jpg"] = (200, {}, build.image_bytes((40, 40)))
        server.replies["/gone.jpg"] = (404, {}, b"")
        server.replies["/busy.jpg"] = (503, {}, b"")
        yield server


def link_to(name):
    return f'href="/admin/products/{Product.objects.get(name=name).pk}/"'


def test_pictures_are_followed_until_they_are_complete(owner, remote):
    rows = [f"{name},9,{remote.url}/{name}.jpg" for name in ("good", "gone")]
    path = upload(owner, "\n".join(["name,price,images", *rows]))
    assert "has no quantity column" in words(owner.get(path))
    assert COMPLETE not in owner.get("/admin/import/").text
    act(owner, path, action="confirm")
    work()
    for page in map(owner.get, (path, "/admin/import/")):
        assert "Pictures still waiting: 2." in words(page)

    build.run_jobs()

    for page in map(owner.get, (path, "/admin/import/")):
        assert "Pictures that failed: 1. No other is waiting." in words(page)
        assert COMPLETE not in page.text
    for page in map(owner.get, (path, "/admin/import/", "/admin/import/pictures/", "/admin/jobs/")):
        assert (link_to("gone") in page.text, link_to("good") in page.text) == (True, False)

    remote.replies["/gone.jpg"] = remote.replies["/good.jpg"]
    press(owner, "/admin/jobs/retry/")
    build.run_jobs()

    assert [COMPLETE in owner.get(each).text for each in (path, "/admin/import/")] == [True, True]


def test_a_download_that_will_be_retried_is_still_waiting(owner, remote):
    run(f"name,price,images\nبن,9,{remote.url}/busy.jpg")
    build.run_jobs()

    text = words(owner.get("/admin/import/"))

    assert "Pictures still waiting: 1." in text
    assert "Pictures that failed: 1. Some may yet arrive" in text


def test_a_job_that_died_of_the_servers_fault_is_not_called_complete(owner, remote):
    run(f"name,price,images\nبن,9,{remote.url}/good.jpg")
    Job.objects.filter(queue="downloads").update(state="dead", due_at=None)

    assert "Some pictures have stopped" in owner.get("/admin/import/").text


def test_many_failures_are_listed_a_page_at_a_time(owner, remote):
    run("\n".join(["name,price,images", *(f"P{n},9,{remote.url}/{n}.jpg" for n in range(30))]))
    Picture.objects.update(problem=Picture.Problem.UNREADABLE)
    ProductPicture.objects.filter(product__name="P0").delete()

    card, last = owner.get("/admin/import/"), owner.get("/admin/import/pictures/?page=2")

    assert "Pictures that failed: 29." in words(card)
    assert 'href="/admin/import/pictures/"' in card.text
    assert [link_to(name) in card.text for name in ("P0", "P5", "P6")] == [False, True, False]
    assert [link_to(name) in last.text for name in ("P25", "P26", "P29")] == [False, True, True]


def test_failures_are_found_by_their_index(shop):
    with transaction.atomic():
        if connection.vendor == "postgresql":  # it would rather read so small a table whole
            connection.cursor().execute("SET LOCAL enable_seqscan = off")

        plan = FailedPictureList().get_queryset("").explain()

    assert ("picture_problem" in plan, "SCAN" in plan) == (True, False)
