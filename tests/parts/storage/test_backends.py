"""The folder and S3, held to the same behaviour."""

import random
from datetime import timedelta

import pytest
from django.core.exceptions import SuspiciousFileOperation
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from tests.support import build


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.live)])
def storage(request, shop):
    return request.getfixturevalue("on_s3") if request.param == "s3" else default_storage


def read(storage, name):
    with storage.open(name) as file:
        return file.read()


@pytest.mark.parametrize(
    ("name", "size"), [("a/empty", 0), ("a/b/فاتورة 100%+#?.pdf", 900), ("a/large", 6_000_000)]
)
def test_a_file_comes_back_as_it_was_saved(storage, name, size):
    content = random.Random(1).randbytes(size)

    assert storage.save(name, ContentFile(content)) == name

    assert (read(storage, name), storage.size(name), storage.exists(name)) == (content, size, True)
    assert abs(timezone.now() - storage.get_modified_time(name)) < timedelta(minutes=5)


def test_saving_again_replaces_and_deleting_again_is_harmless(storage):
    for content in (b"first", b"second"):
        assert storage.save("a/file", ContentFile(content)) == "a/file"
    assert read(storage, "a/file") == b"second"

    storage.delete("a/file")
    storage.delete("a/file")

    assert not storage.exists("a/file")
    for ask in (storage.open, storage.size, storage.get_modified_time):
        with pytest.raises(FileNotFoundError):
            ask("a/file")


def test_a_listing_has_one_folders_names(storage):
    for name in ("a/one", "a/two", "a/b/three", "ab/four"):
        storage.save(name, ContentFile(b"x"))

    assert list(map(sorted, storage.listdir("a"))) == [["b"], ["one", "two"]]
    with pytest.raises(FileNotFoundError):
        storage.listdir("nothing")


@pytest.mark.parametrize("name", ["../outside", "a/../../outside", "/outside"])
def test_no_name_leads_outside(storage, name):
    for ask in (storage.open, storage.delete, lambda it: storage.save(it, ContentFile(b"x"))):
        with pytest.raises(SuspiciousFileOperation):
            ask(name)


def test_only_a_pictures_public_sizes_are_served(storage, visitor):
    picture = build.picture()
    storage.save("invoices/0/a.webp", ContentFile(b"private"))

    shown = visitor.get(picture.url(160))
    missing = visitor.get(f"/media/{'0' * 24}.webp")

    assert (shown.content[8:12], "immutable" in shown.headers["Cache-Control"]) == (b"WEBP", True)
    assert (missing.status_code, "no-store" in missing.headers["Cache-Control"]) == (404, True)
    assert visitor.get("/media/..%2Finvoices/0/a.webp").status_code == 404
    assert not storage.exists(picture.original_name)
