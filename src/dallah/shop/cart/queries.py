"""The cart's hand-written SQL."""

# ruff: noqa: S608 (only column names and this module's own fragments go into the statements)

import json
from collections.abc import Sequence
from typing import Any

from dallah.infra.database.combined_writes import execute_or_defer
from dallah.infra.database.rows import Columns, db_value, find
from dallah.infra.database.sql import execute, fetch_all, json_rows, on_sqlite
from dallah.infra.database.writes import insert
from dallah.shop.cart.models import Cart, CartLine, lines_as_json
from dallah.shop.catalog.line_items import LineItem
from dallah.shop.catalog.models import Product, StockItem, Variant
from dallah.shop.pictures.models import Picture

_NOT_NEEDED = (
    *("import_key", "featured", "summary", "summary_en", "description", "description_en"),
    *("sort_price", "price_spread", "reprice_at", "created_at", "updated_at"),
    *("seo_title", "seo_title_en", "seo_description", "seo_description_en", "tags", "attributes"),
)
_VARIANT = Columns(Variant, "v")
_PRODUCT = Columns(Product, "p", after=_VARIANT, without=_NOT_NEEDED)
_STOCK = Columns(StockItem, "s", after=_PRODUCT)
_ITS_CART = Columns(Cart, "c", after=_STOCK, without=("attempts", "updated_at"))
CART_COLUMNS = _ITS_CART.sql
_WITH_PRODUCT_AND_STOCK = """LEFT JOIN catalog_product p ON p.id = v.product_id
    LEFT JOIN catalog_stockitem s ON s.id = v.stock_id"""
_PICTURE = Columns(Picture, "picture", only=("id", "sizes"), in_json=True)
_READY_PICTURES = f"""(SELECT {json_rows(f"{_PICTURE.sql}, g.position")}
    FROM catalog_productpicture g JOIN pictures_picture picture ON picture.id = g.picture_id
    WHERE g.product_id = v.product_id AND picture.sizes <> '[]')"""


def variant_for_sale(product_id: int, choices: Sequence[str]) -> Variant | None:
    """Return the variant of a published product that has these values of its options."""
    if any("\0" in each for each in choices):  # PostgreSQL takes no such text
        return None
    value = "json_extract(v.choices, '$[{}]')" if on_sqlite() else "v.choices ->> {}"
    same = "".join(f" AND {value.format(at)} = %s" for at in range(len(choices)))
    sql = f"""SELECT {_STOCK.sql} FROM catalog_variant v {_WITH_PRODUCT_AND_STOCK}
        WHERE v.product_id = %s{same} AND {value.format(len(choices))} IS NULL"""
    return next(iter(_for_sale(fetch_all(sql, [product_id, *choices], prepare=True))), None)


def cart_with_items(token: str) -> tuple[Cart, list[LineItem]]:
    """Return a cart with each line that is still for sale. Add-ons are as they were added.

    An unknown token gives an empty cart that has no token.
    """
    return cart_and_items(_cart_rows(token, CART_COLUMNS))


def cart_with_pictures(token: str) -> tuple[Cart, list[LineItem], dict[int, Picture | None]]:
    """As `cart_with_items`, with each variant's picture or else its product's first, by its id."""
    found = _cart_rows(token, f"{CART_COLUMNS}, v.id, v.picture_id, {_READY_PICTURES}")
    pictures = {pk: _choose_picture(own, gallery) for *_, pk, own, gallery in found if pk}
    return *cart_and_items(found), pictures


def find_cart(token: str) -> Cart | None:
    return find(Cart, token) if token else None


def save_unless_changed(cart: Cart, lines: Sequence[CartLine], attempts: str) -> bool:
    """Save the cart, or return False if it was changed or deleted since it was read."""
    as_read = cart.lines, cart.attempts
    cart.lines, cart.attempts = lines_as_json(lines), attempts
    held = {str(line.variant_id) for line in lines}
    cart.names = {pk: names for pk, names in cart.names.items() if pk in held}
    if cart._state.adding:
        insert([cart])
        return True
    same_lines = "json(lines) = json(%s)" if on_sqlite() else "lines = %s"
    sql = f"""UPDATE cart_cart SET lines = %s, attempts = %s, names = %s, updated_at = %s
        WHERE {same_lines} AND attempts = %s AND token = %s"""
    more = [db_value(Cart, name, getattr(cart, name)) for name in ("names", "updated_at")]
    parameters = [*_columns(cart.lines, cart.attempts), *more, *_columns(*as_read), cart.token]
    return bool(execute(sql, parameters, prepare=True))


def delete_cart(token: str) -> None:
    execute_or_defer("DELETE FROM cart_cart WHERE token = %s", [token])


def _cart_rows(token: str, columns: str) -> list[Any]:
    sql = f"SELECT {columns} FROM cart_cart c {item_joins()} WHERE c.token = %s"
    return fetch_all(sql, [token], prepare=True) if token else []


def item_joins() -> str:
    """Return the joins from the cart `c` to the other tables of `CART_COLUMNS`."""
    if on_sqlite():
        held = "IN (SELECT json_extract(value, '$[0]') FROM json_each(c.lines))"
    else:
        held = "= ANY(ARRAY(SELECT (value ->> 0)::bigint FROM jsonb_array_elements(c.lines)))"
    return f"LEFT JOIN catalog_variant v ON v.id {held} {_WITH_PRODUCT_AND_STOCK}"


def cart_and_items(found: Sequence[Any]) -> tuple[Cart, list[LineItem]]:
    """As `cart_with_items`, from rows that begin with `CART_COLUMNS`."""
    cart = _ITS_CART.of(found[0]) if found else Cart(attempts="")
    variants = {variant.pk: variant for variant in _for_sale(found)}
    lines = [line for line in cart.read_lines() if line.variant_id in variants]
    return cart, [LineItem(variants[each.variant_id], each.quantity, each.addons) for each in lines]


def _choose_picture(own_id: int | None, gallery: str) -> Picture | None:
    best = min(json.loads(gallery), key=lambda row: (row[0] != own_id, row[-1]), default=None)
    return _PICTURE.of(best) if best else None


def _columns(lines: object, attempts: str) -> list[Any]:
    return [db_value(Cart, "lines", lines), attempts]


def _for_sale(found: Sequence[Any]) -> list[Variant]:
    return [
        _VARIANT.of(row, product=product, stock=_STOCK.if_joined(row))
        for row in found
        if (product := _PRODUCT.if_joined(row)) and product.is_published
    ]
