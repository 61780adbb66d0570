"""Lists, saves, merges and deletes brands."""

from operator import attrgetter

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.accounts.log_values import bilingual
from dallah.shop.catalog.brand_names import set_keys
from dallah.shop.catalog.editing import editing_catalog
from dallah.shop.catalog.edits import tidy_text
from dallah.shop.catalog.filter_values import brand_value_id
from dallah.shop.catalog.jobs import follow_brand_change
from dallah.shop.catalog.models import Brand, FilterEntry, OldSlug, Product
from dallah.shop.catalog.slugs import forget_slugs, settle_slugs
from dallah.shop.pictures.deletion import release_pictures
from dallah.shop.refusal import BadInput

_names_of = attrgetter("slug", "name", "name_en")  # what search and webhooks know of a brand


def brands_on_sale() -> QuerySet[Brand]:
    """Return the brands that have a published product."""
    # As an exclusion, or SQLite would read the index of statuses once for each brand.
    published = Product.objects.filter(brand=OuterRef("pk")).exclude(status=Product.Status.DRAFT)
    return Brand.objects.filter(Exists(published))


def save_brand(brand: Brand) -> None:
    tidy_text(brand)
    if not brand.name:
        raise BadInput(_("Give the brand a name."), field="name")
    set_keys(brand)
    with editing_catalog():
        before = Brand.objects.get(pk=brand.pk) if brand.pk else None
        _check_names_are_free(brand)
        settle_slugs(Brand, [brand], {before.pk: before.slug} if before else {})
        logged = log.stored_values(brand)
        brand.save()
        log.record_save(brand, logged)
        if before:
            release_pictures({before.logo_id} - {brand.logo_id})
            if _names_of(before) != _names_of(brand):
                _follow_products(brand.pk)
        purge(EVERYTHING)  # product pages and filters name it


def delete_brand(brand_id: int) -> None:
    """Delete a brand. Its products are kept, without a brand."""
    with editing_catalog():
        _follow_products(brand_id)
        Product.objects.filter(brand_id=brand_id).update(brand=None, updated_at=timezone.now())
        FilterEntry.objects.filter(value_id=brand_value_id(brand_id)).delete()
        log.record_deletion(Brand.objects.filter(pk=brand_id))
        _delete_row(brand_id)


def merge_brand(brand_id: int, into_id: int) -> None:
    """Give a brand's products and addresses to another brand, and delete it."""
    if brand_id == into_id:
        raise BadInput(_("Choose another brand."), field="into")
    with editing_catalog():
        brand, into = Brand.objects.get(pk=brand_id), Brand.objects.get(pk=into_id)
        _follow_products(brand_id)
        Product.objects.filter(brand=brand).update(brand=into, updated_at=timezone.now())
        entries = FilterEntry.objects.filter(value_id=brand_value_id(brand_id))
        entries.update(value_id=brand_value_id(into_id))
        OldSlug.objects.filter(kind="brand", target_id=brand_id).update(target_id=into_id)
        OldSlug.objects.create(kind="brand", slug=brand.slug, target_id=into_id)
        log.record(Action.BRAND_MERGED, into, other=bilingual(brand.name, brand.name_en))
        _delete_row(brand_id)


def _delete_row(brand_id: int) -> None:
    row = Brand.objects.filter(pk=brand_id)
    release_pictures(list(row.values_list("logo_id", flat=True)))
    row.delete()
    forget_slugs(Brand, [brand_id])
    purge(EVERYTHING)


def _follow_products(brand_id: int) -> None:
    if ids := list(Product.objects.filter(brand_id=brand_id).values_list("pk", flat=True)):
        follow_brand_change.enqueue(ids)


def _check_names_are_free(brand: Brand) -> None:
    """Refuse a spelling of another brand's name, in either language."""
    others = Brand.objects.exclude(pk=brand.pk)
    for field, key in (("name", brand.key), ("name_en", brand.key_en)):
        if key and (other := others.filter(Q(key=key) | Q(key_en=key)).first()):
            message = _("The brand “%(name)s” has this name. Choose another, or merge the two.")
            raise BadInput(message % {"name": other}, field=field)
