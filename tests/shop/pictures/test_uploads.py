from hashlib import sha256
from io import BytesIO

import pytest
from django.core.files.storage import default_storage
from PIL import Image

from dallah.infra.outbox.models import Job
from dallah.shop.pictures.imaging import make_sizes
from dallah.shop.pictures.jobs import resize_picture
from dallah.shop.pictures.models import Picture
from dallah.shop.pictures.uploads import add_picture
from dallah.shop.refusal import BadInput
from tests.support import build


def encoded(image, kind="PNG"):
    file = BytesIO()
    image.save(file, kind)
    return file.getvalue()


def test_a_phone_photo_comes_out_upright_in_webp_sizes_without_its_exif(shop):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SecretPhone"  # turned on its side; the camera's maker
    photo = build.image_bytes((2000, 1000), exif=exif)
    picture = add_picture(photo)
    assert not picture.ready

    build.run_jobs()
    resize_picture.call(picture.pk)  # twice is harmless

    picture.refresh_from_db()
    assert [size[:2] for size in picture.sizes] == [[80, 160], [200, 400], [400, 800], [800, 1600]]
    for *_, name in picture.sizes:
        with default_storage.open(f"media/{name}") as file:
            content = file.read()
        assert name == f"{sha256(content).hexdigest()[:24]}.webp"
        assert b"SecretPhone" not in content
    assert not default_storage.exists(picture.original_name)
    assert add_picture(photo) == picture


@pytest.mark.parametrize(
    ("image", "kind", "pixel"),
    [
        (Image.new("RGBA", (50, 50), (0, 0, 0, 0)), "PNG", (0, 0, 0, 0)),
        (Image.new("CMYK", (50, 50), (0, 255, 255, 0)), "JPEG", (255, 0, 0, 255)),
        (Image.new("I;16", (50, 50), 32896), "PNG", (128, 128, 128, 255)),
        (Image.new("RGB", (50, 50), "blue").convert("P"), "GIF", (0, 0, 255, 255)),
    ],
)
def test_colours_and_transparency_survive_and_nothing_is_enlarged(image, kind, pixel):
    [size] = make_sizes(encoded(image, kind))

    shown = Image.open(BytesIO(size.webp)).convert("RGBA").getpixel((25, 25))
    assert size.width == 50
    assert shown == pytest.approx(pixel, abs=3)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: b"<svg onload='x()'/>", "not a picture"),
        (lambda: b"", "not a picture"),
        (lambda: bytes(16 * 2**20), "larger than 15 MB"),
        (lambda: encoded(Image.new("1", (8000, 7000))), "52 megapixels"),
        (lambda: encoded(Image.new("1", (20000, 10000))), "52 megapixels"),
    ],
)
def test_what_is_no_picture_or_too_large_is_refused_and_not_stored(shop, make, said):
    with pytest.raises(BadInput, match=said):
        add_picture(make())

    assert (Picture.objects.count(), Job.objects.count()) == (0, 0)


def test_a_picture_cut_short_becomes_a_dead_job_with_the_reason(shop):
    add_picture(build.image_bytes()[:2000])

    build.run_jobs()

    job = Job.objects.get()
    assert (job.state, job.attempts) == ("dead", 1)
    assert "damaged" in job.error
