"""The surrogate keys of pages that show the catalog."""

# Pages that sort, filter or search products. Any edit of a product purges it.
LISTINGS = "listings"
# Pages and lists that pick products by category, age or the featured mark alone. Purged when one is
# added, removed, moved or marked.
ASSORTMENT = "assortment"
# Listings filtered by stock. Purged when something sells out or comes back.
IN_STOCK = "in-stock"
# Listings that sort by price, filter or count. Purged when one of a product's several variants
# sells out or comes back, since that changes the product's prices and option values. An edit of a
# product's filter values purges it too, so that facets need not depend on every edit.
VARIANTS = "variants"


def product_key(product_id: int) -> str:
    return f"product:{product_id}"
