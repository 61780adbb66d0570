from collections.abc import Sequence
from typing import NamedTuple

from django.db import models
from django.utils import timezone

from dallah.infra.settings import settings

Size = tuple[int, int, str]  # width, height, file name
USUAL_WIDTH = 400  # for a browser that reads no `srcset`


class Sources(NamedTuple):
    """The attributes of an `<img>`."""

    src: str
    srcset: str
    width: int
    height: int


# A query uses the index of these pictures only with this very condition.
HAS_PROBLEM = models.Q(problem__gt="")


class Picture(models.Model):
    class Problem(models.TextChoices):
        """Why a picture has no files. `validation.explain_problem` has the messages."""

        UNREADABLE = "unreadable"
        TOO_MANY_PIXELS = "too_many_pixels"
        OVER_CAP = "over_cap"
        NOT_DOWNLOADED = "not_downloaded"
        DELETED = "deleted"

    # SHA-256 of the uploaded bytes, or of `source_url`: the same picture is stored once.
    digest = models.CharField(max_length=64, unique=True)
    source_url = models.URLField(max_length=2000, blank=True)
    # `[width, height, file name]` for each size, smallest first; empty until the job has run.
    sizes = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)
    problem = models.CharField(max_length=20, blank=True, default="", db_default="")
    # Set while the picture seems unused. See `deletion`.
    delete_after = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(
                name="picture_delete_after",
                fields=["delete_after"],
                condition=models.Q(delete_after__isnull=False),
            ),
            models.Index(name="picture_problem", fields=["problem", "id"], condition=HAS_PROBLEM),
        ]

    @property
    def ready(self) -> bool:
        return bool(self.sizes)

    @property
    def page_key(self) -> str:
        return picture_key(self.pk)

    @property
    def original_name(self) -> str:
        """Where the upload waits for its job. It is never served: it may still hold EXIF."""
        return original_path(self.digest)

    def url(self, width: int) -> str:
        return _folder() + _name_for(self.sizes, width)

    def full_url(self, width: int, origin: str) -> str:
        return full_url_of(self.sizes, width, origin)

    @property
    def sources(self) -> Sources:
        return sources_of(self.sizes)

    @property
    def srcset(self) -> str:
        return self.sources.srcset


def live_pictures() -> models.QuerySet[Picture]:
    return Picture.objects.exclude(problem=Picture.Problem.DELETED)


def media_path(name: str) -> str:
    return f"media/{name}"


def original_path(digest: str) -> str:
    return f"originals/{digest}"


def picture_key(picture_id: int) -> str:
    return f"picture:{picture_id}"


def sources_of(sizes: Sequence[Size]) -> Sources:
    folder, (width, height, _) = _folder(), sizes[-1]
    srcset = ", ".join([f"{folder}{name} {across}w" for across, _, name in sizes])
    return Sources(folder + _name_for(sizes, USUAL_WIDTH), srcset, width, height)


def full_url_of(sizes: Sequence[Size], width: int, origin: str) -> str:
    return ("" if settings().cdn_url else origin) + _folder() + _name_for(sizes, width)


def _name_for(sizes: Sequence[Size], width: int) -> str:
    """Return the file name of the smallest size at least `width` wide, or else of the largest."""
    for across, _, name in sizes:
        if across >= width:
            return name
    return sizes[-1][2]


def _folder() -> str:
    return f"{settings().cdn_url}/media/"
