from datetime import datetime

from babel.dates import format_datetime
from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.translation import get_language

from dallah.shop.geography.phones import format_phone
from dallah.shop.money import format_money
from dallah.shop.paths import local
from dallah.shop.pictures.imaging import MAX_BYTES
from dallah.shop.text import in_english
from dallah.web.limits import MAX_BACK_OFFICE_BODY

register = template.Library()
register.filter("money", format_money)
register.filter("phone", format_phone)
register.filter("in_storefront", local)


@register.filter
def moment(when: datetime) -> str:
    """In the shop's time zone, which the site has made the current one."""
    pattern = "d MMM y, h:mm a" if in_english() else "d MMMM y، h:mm a"
    return format_datetime(timezone.localtime(when), pattern, locale=get_language())


@register.simple_tag
def upload_limits() -> dict[str, int | None]:
    return {
        "files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "bytes": MAX_BACK_OFFICE_BODY - 2**20,  # the form's text needs room too
        "megabytes_each": MAX_BYTES // 2**20,
    }
