"""Shipping rates, offers and their targets, in plain SQL."""

# ruff: noqa: S608 (only this module's own fragments go into the statements)

from collections.abc import Collection
from datetime import datetime
from typing import Any

from dallah.infra.database.rows import Columns, db_value
from dallah.infra.database.sql import among, fetch_among
from dallah.shop.pricing.models import Promotion, ShippingRate
from dallah.shop.store.models import Store

RATE = Columns(ShippingRate, "rate")
_PROMOTION = Columns(Promotion, "promotion")


def active_rates() -> list[ShippingRate]:
    return RATE.where("is_active ORDER BY position, id")


def unfinished_promotions(store: Store, now: datetime) -> list[Promotion]:
    """Return the offers that are running or yet to start. With none, it makes no query."""
    if store.offers_until is None or store.offers_until <= now:
        return []
    moment = db_value(Promotion, "ends", now)
    return _PROMOTION.where("is_active AND (ends IS NULL OR ends > %s) ORDER BY id", [moment])


def targets_covering(product_ids: Collection[int]) -> list[Any]:
    """Return `(product id, coupon id, promotion id, is reward)` for each target of the products.

    A target covers a product by naming it, one of its categories, or a category above those.
    """
    sql = f"""WITH RECURSIVE
        wanted (id) AS (SELECT id FROM catalog_product WHERE {among("id", "bigint")}),
        home (product_id, category_id) AS (
            SELECT product_id, category_id FROM catalog_product_categories
                WHERE product_id IN (SELECT id FROM wanted)
            UNION SELECT home.product_id, c.parent_id
                FROM home JOIN catalog_category c ON c.id = home.category_id)
        SELECT product_id, coupon_id, promotion_id, is_reward FROM pricing_target
            WHERE product_id IN (SELECT id FROM wanted)
        UNION SELECT home.product_id, coupon_id, promotion_id, is_reward
            FROM home JOIN pricing_target t ON t.category_id = home.category_id"""
    return fetch_among(sql, product_ids, prepare=True)
