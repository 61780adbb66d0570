"""Saves and deletes content pages. Every storefront page links to them, so all are purged."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.database.locks import lock
from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERY_PAGE
from dallah.shop.accounts import log
from dallah.shop.catalog.descriptions import clean_description, plain_text
from dallah.shop.catalog.edits import tidy_text
from dallah.shop.catalog.slugs import slugify
from dallah.shop.pages.models import ContentPage
from dallah.shop.refusal import BadInput, Conflict

MAX_PAGES = 30


def save_page(page: ContentPage) -> None:
    tidy_text(page)
    if not page.title:
        raise BadInput(_("Give the page a title."), field="title")
    page.body = clean_description(page.body, field="body")
    page.body_en = clean_description(page.body_en, field="body_en")
    if page.is_published and not plain_text(page.body + page.body_en):
        raise BadInput(_("Write the page's text before showing it in the shop."), field="body")
    page.slug = slugify(page.slug) or slugify(page.title) or "page"
    page.updated_at = timezone.now()
    with transaction.atomic():
        lock("pages")
        others = ContentPage.objects.exclude(pk=page.pk)
        if others.count() >= MAX_PAGES:
            raise Conflict(
                _("A shop can have %(most)s pages at most. Delete one first.") % {"most": MAX_PAGES}
            )
        if others.filter(slug=page.slug).exists():
            raise BadInput(_("Another page has this address. Choose another."), field="slug")
        before = log.stored_values(page)
        page.save()
        log.record_save(page, before)
        purge([EVERY_PAGE])


def delete_page(page_id: int) -> None:
    with transaction.atomic():
        log.record_deletion(ContentPage.objects.filter(pk=page_id))
        ContentPage.objects.filter(pk=page_id).delete()
        purge([EVERY_PAGE])
