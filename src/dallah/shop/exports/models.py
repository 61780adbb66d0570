from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

FOLDER = "exports"


class ExportFile(models.Model):
    class State(models.TextChoices):
        RUNNING = "running", _("Being prepared")
        READY = "ready", _("Ready to download")
        FAILED = "failed", _("Could not be prepared")

    kind = models.CharField(max_length=200)  # the dotted path of the class that writes it
    query = models.TextField()  # the query string that asked for it
    actor = models.CharField(max_length=254)  # the only one who may download it
    language = models.CharField(max_length=2)
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    problem = models.TextField(default="")
    # Each run of the job takes a new token, so that two runs never write the same part.
    token = models.CharField(max_length=32, default="")
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    name = models.CharField(max_length=100)
    content_type = models.CharField(max_length=100)
    version = models.CharField(max_length=32, default="")  # of its data, if it may not go stale
    # It is stored in parts, because a bucket's file is read and written whole in memory.
    parts = models.PositiveIntegerField(default=0)
    size = models.PositiveBigIntegerField(default=0)  # of all its parts, as they are stored

    @property
    def is_gzipped(self) -> bool:
        return self.content_type.startswith("text/")

    def part_name(self, number: int) -> str:
        return f"{FOLDER}/{self.token}-{number}"
