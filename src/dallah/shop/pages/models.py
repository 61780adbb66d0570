from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dallah.shop.paths import page_path
from dallah.shop.text import localized


class ContentPage(models.Model):
    slug = models.CharField(_("Name in the address"), max_length=120, unique=True, blank=True)
    title = models.CharField(_("Page title"), max_length=100)
    title_en = models.CharField(_("Page title in English"), max_length=100, blank=True)
    body = models.TextField(_("Page text"), blank=True)  # cleaned HTML
    body_en = models.TextField(_("Page text in English"), blank=True)
    is_published = models.BooleanField(_("Show in the shop"), default=True)
    position = models.PositiveIntegerField(_("Position"), default=0)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        return localized(self.title, self.title_en)

    @property
    def path(self) -> str:
        return page_path(self.slug)


def page_links() -> list[ContentPage]:
    """The published pages, without their text."""
    return list(ContentPage.objects.filter(is_published=True).defer("body", "body_en"))
