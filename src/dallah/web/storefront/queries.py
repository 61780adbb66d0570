"""What the frame of every page reads, in plain SQL."""

# ruff: noqa: S608 (only column names go into the statements)

from dallah.infra.database.reading import Columns, rows
from dallah.shop.catalog.queries import picture_after
from dallah.shop.pages.models import ContentPage
from dallah.shop.pixels.models import Pixels
from dallah.shop.store.models import Store

_STORE = Columns(Store, "store")
_PIXELS = Columns(Pixels, "pixels", after=_STORE)
_LOGO = picture_after(_PIXELS)
_LINK = Columns(ContentPage, "page", without=("body", "body_en", "updated_at"))


def store_with_logo_and_pixels() -> Store:
    sql = f"""SELECT {_LOGO.sql} FROM store_store store
        LEFT JOIN pixels_pixels pixels ON pixels.store_id = store.id
        LEFT JOIN pictures_picture picture ON picture.id = store.logo_id"""
    for row in rows(sql):
        return _STORE.of(row, pixels=_PIXELS.if_joined(row), logo=_LOGO.if_joined(row))
    unsaved = Store()
    unsaved._state.fields_cache["pixels"] = None  # or asking for them would be a query
    return unsaved


def footer_pages() -> list[ContentPage]:
    sql = f"SELECT {_LINK.sql} FROM pages_contentpage page WHERE is_published ORDER BY position, id"
    return [_LINK.of(row) for row in rows(sql)]
