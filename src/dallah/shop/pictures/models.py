from django.db import models
from django.utils import timezone

from dallah.infra.settings import settings


class Picture(models.Model):
    # SHA-256 of the uploaded bytes, or of `source_url`: the same picture is stored once.
    digest = models.CharField(max_length=64, unique=True)
    source_url = models.URLField(max_length=2000, blank=True)
    # `[width, height, file name]` for each size, smallest first; empty until the job has run.
    sizes = models.JSONField(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def ready(self) -> bool:
        return bool(self.sizes)

    @property
    def page_key(self) -> str:
        return f"picture:{self.pk}"

    @property
    def original_name(self) -> str:
        """Where the upload waits for its job. It is never served: it may still hold EXIF."""
        return f"originals/{self.digest}"

    def url(self, width: int) -> str:
        """The smallest size at least `width` wide, or else the largest."""
        name = next((name for w, _, name in self.sizes if w >= width), self.sizes[-1][2])
        return f"{settings().cdn_url}/media/{name}"

    def full_url(self, width: int, origin: str) -> str:
        return ("" if settings().cdn_url else origin) + self.url(width)

    @property
    def srcset(self) -> str:
        return ", ".join(f"{self.url(width)} {width}w" for width, _, _ in self.sizes)
