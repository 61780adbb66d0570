"""Pages that show the generated data. Each has the same address in a shop of any size."""

from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from benchmarks.everything.generate.buyers import RARE, RARE_NAME, buyer, tracking_number
from benchmarks.everything.generate.products import LARGEST, LEVELS
from benchmarks.peers import catalog

STATUSES = "awaiting_payment pending confirmed shipped delivered cancelled refused returned"
NOTHING = "غضنفر"
CARD = 'href="/products/'


class Page(NamedTuple):
    name: str
    path: str
    shows: str = ""  # or the page is wrong


def product_slug(number: int) -> str:
    return catalog.generate(number)[-1].name.replace(" ", "-")


def storefront() -> list[Page]:
    product = catalog.generate(50)[-1]
    noun, style = catalog.SHELVES[product.shelf][1], catalog.STYLES[0]
    shelf, parent = f"/categories/{noun}", f"/categories/{catalog.SHELVES[0][0]}"
    lists = {
        "by price": "sort=price-asc",
        "newest": "sort=newest",
        "in stock": "stock=1",
        "in a price range": "min=100&max=200",
        "page 2": "page=2",
    }
    searches = {
        "a common word": style,
        "a brand": product.brand,
        "two words": f"{noun} {product.brand}",
        "a typo": f"{product.brand[:-1]}ق",
        "a SKU": product.variants[0].sku,
    }
    return [
        Page("", "/", CARD),
        Page("in English", "/en/", 'href="/en/products/'),
        Page("", f"/products/{product_slug(50)}", product.name),
        Page("250 variants", f"/products/{product_slug(LARGEST)}", "حرير"),
        Page("most reviewed", f"/products/{product_slug(1)}", "نورة ح."),
        Page("", f"/reviews/{product_slug(1)}", "نورة ح."),
        Page("", "/products", CARD),
        *(Page(name, f"/products?{query}", CARD) for name, query in lists.items()),
        Page("page 40", "/products?page=40", CARD),
        Page("top level", parent, CARD),
        Page("sixth level", f"/categories/{LEVELS[-1]}-{noun}-1", CARD),
        Page("", shelf, CARD),
        *(Page(name, f"{shelf}?{query}", CARD) for name, query in lists.items()),
        Page("", "/brands", product.brand),
        Page("", f"/brands/{product.brand}", CARD),
        Page("", "/offers", CARD),
        Page("", "/offers/1", CARD),
        Page("with a gift", "/offers/2", CARD),
        Page("on everything", "/offers/3", CARD),
        *(Page(name, f"/search?q={q}", CARD) for name, q in searches.items()),
        Page("nothing found", f"/search?q={NOTHING}"),
        *(Page(name, f"/search?q={noun}&{q}", CARD) for name, q in lists.items()),
        Page("", f"/search/suggestions?q={product.brand[:4]}", product.brand),
        Page("", "/pages/story", "قصتنا"),
        Page("", "/robots.txt", "Sitemap"),
        Page("", "/sitemap.xml", "products-"),
        Page("", "/sitemaps/pages.xml", "/brands/"),
        Page("", "/sitemaps/products-0.xml", "/products/"),
        Page("", "/theme/336699.css", "--brand"),
        Page("", "/theme/souq-plex-336699.css", "--font"),
        Page("", "/health", "ok"),
        Page("", "/ready", "ok"),
        Page("", "/orders/find", "phone"),
        Page("", "/account/sent"),
        *_filters(),
    ]


def _filters() -> list[Page]:
    product = [each for each in catalog.generate(50) if len(each.variants) > 2][-1]
    noun, large = catalog.SHELVES[product.shelf][1], product.variants[2]  # so no list is empty
    brand, size = f"brand={product.brand}", f"filter={catalog.OPTION}:{large.size}"
    origin = f"filter={catalog.ATTRIBUTE}:{catalog.ORIGINS[0]}"
    chosen = {
        "by brand": brand,
        "by size": size,
        "by tag": f"tag={catalog.TAG}",
        "by origin and price": f"{origin}&sort=price-asc",
        "by size and origin, in stock": f"{size}&{origin}&stock=1",
        "by brand and size, under a price": f"{brand}&{size}&max={large.riyals}",
        "with counts": "counts=1",
        "by brand and size, with counts": f"{brand}&{size}&counts=1",
    }
    lists = ("/products?", f"/categories/{noun}?", f"/search?q={noun}&")
    return [Page(name, path + query, CARD) for path in lists for name, query in chosen.items()]


def api() -> list[Page]:
    noun = catalog.SHELVES[0][1]
    pages = [
        Page("", "openapi.json", "paths"),
        Page("", "products", "slug"),
        Page("100 of them", "products?limit=100", "slug"),
        Page("a search", f"products?q={noun}", "slug"),
        Page("250 variants", f"products/{product_slug(LARGEST)}", f"P{LARGEST}-249"),
        Page("", "brands", "slug"),
        Page("100 of them", "staff/products?limit=100", "slug"),
        Page("250 variants", f"staff/products/{LARGEST}", f"P{LARGEST}-249"),
        Page("", "staff/brands", "slug"),
        Page("", "staff/categories", "slug"),
        Page("", "staff/stock-moves?sku=P1-0", "delta"),
        Page("", "staff/settings", "currency"),
        Page("", "staff/variants/P1-0", "price"),
        Page("", "staff/orders", "number"),
        Page("100 of them", "staff/orders?limit=100", "number"),
        Page("by status", "staff/orders?status=returned", "number"),
        Page("lacking a short address", "staff/orders?needs_short_address=true", "items"),
        Page("", "staff/zatca", "active"),
    ]
    return [page._replace(path=f"/api/v1/{page.path}") for page in pages]


def back_office() -> list[Page]:
    """The lists and reports, with their searches and tabs."""
    periods = ("today", "month", "last_month", "last_quarter", "year")
    pages = [
        Page("", ""),
        *_orders(),
        *_people(),
        *_products(),
        *(Page(period, f"reports/?tab={period}") for period in periods),
        Page("", "courier/"),
        Page("", "categories/"),
        Page("", "sales/"),
        Page("", "jobs/"),
        Page("", "log/"),
    ]
    return [page._replace(path=f"/admin/{page.path}") for page in pages]


def more_back_office() -> list[Page]:
    """Pages of the features that only the generated shop has in use."""
    today = timezone.localdate()
    day, month, year = (f"first={today - timedelta(days)}&last={today}" for days in (1, 29, 364))
    segments = ("idle_days=60&least_orders=1", "least_orders=2", "sort=spent", "tag=vip")
    pages = [
        Page("365 days", f"reports/?{year}&by=month"),
        *(Page(f"by {by}", f"profit/?by={by}") for by in ("source", "campaign", "product", "city")),
        Page("365 days", f"profit/?{year}&by=source"),
        *(Page(query, f"customers/?{query}") for query in (*segments, "channel=email")),
        Page("", "customers/export/"),
        Page("", "customers/2/past-orders/", "S"),
        Page("", "past-orders/", "row-link"),
        Page("a name", "past-orders/?q=محمد", "row-link"),
        Page("nothing found", f"past-orders/?q={NOTHING}"),
        Page("", "past-orders/1/", "بن هرري"),
        Page("30 days", f"orders/export/?{month}", "SAR"),
        Page("250 variants", f"products/{LARGEST}/", "حرير"),
        Page("a brand", "products/?brand=1", "row-link"),
        *(Page(status, f"reviews/?status={status}") for status in ("pending", "approved")),
        Page("by the owner", "log/?actor=owner@example.com"),
        Page("by the server", "log/?actor=command-line"),
        *(Page(tab, f"invoices/zatca/?tab={tab}") for tab in ("waiting", "rejected", "warned")),
        Page("two days", f"invoices/zatca/archive/?{day}", ".xml"),
        Page("", "webhooks/1/log/", "msg_"),
        Page("as CSV", "export/?as=csv", "P1-0"),
        Page("in use", "settings/messages/channels/whatsapp/"),
        Page("in use", "settings/carriers/smsa/"),
        Page("in use", "coupons/1/"),
        Page("in use", "coupons/2/"),
    ]
    return [page._replace(path=f"/admin/{page.path}") for page in pages]


def _searches(path: str, searches: dict[str, tuple[str, str]]) -> list[Page]:
    searches = searches | {"nothing found": (NOTHING, "")}
    return [Page(name, f"{path}?q={q}", shows) for name, (q, shows) in searches.items()]


def _orders() -> list[Page]:
    phone, row = buyer(RARE).phone, "/change/"
    tabs = (*STATUSES.split(), "call", "cash", "unpaid", "owed", "no_address")
    searches = {
        "a number": ("%231001", RARE_NAME),
        "a common name": ("محمد", row),
        "a full name": ("نوره فهد الحربي", row),
        "a rare name": ("بثينه", RARE_NAME),
        "two letters": ("بث", RARE_NAME),
        "a rare letter": ("ظ", ""),
        "a phone": (f"0{phone[4:]}", RARE_NAME),
        "a phone's end": (phone[-4:], row),
        "a tracking number": (tracking_number(1).lower(), RARE_NAME),
    }
    return [
        Page("", "orders/", row),
        Page("page 200", "orders/?page=200", row),
        *(Page(f"tab {tab}", f"orders/?tab={tab}") for tab in tabs),
        *_searches("orders/", searches),
        Page("a name in a tab", "orders/?tab=returned&q=محمد", row),
        Page("", "invoices/", ".pdf"),
        Page("page 200", "invoices/?page=200", ".pdf"),
        *(Page(f"tab {tab}", f"invoices/?tab={tab}", ".pdf") for tab in ("invoices", "notes")),
        *_searches("invoices/", {"a number": ("50", ".pdf"), "a name": ("محمد", ".pdf")}),
    ]


def _people() -> list[Page]:
    rare, row = buyer(RARE), "row-link"
    searches = {
        "a common name": ("محمد", row),
        "a rare name": ("بثينه", RARE_NAME),
        "a phone": (f"0{rare.phone[4:]}", RARE_NAME),
        "an email": (rare.email, RARE_NAME),
    }
    return [
        Page("", "customers/", row),
        Page("page 200", "customers/?page=200", row),
        *_searches("customers/", searches),
        Page("a customer's orders", "customers/2/", buyer(10).email),
    ]


def _products() -> list[Page]:
    product, row = catalog.generate(50)[-1], "row-link"
    searches = {
        "a common word": (catalog.STYLES[0], row),
        "two words": (" ".join(product.name.split()[:2]), row),
        "a SKU": (product.variants[0].sku, product.name),
    }
    return [
        Page("", "products/", row),
        Page("page 200", "products/?page=200", row),
        *(Page(f"tab {t}", f"products/?tab={t}", row) for t in ("published", "draft", "low")),
        Page("a category", "products/?category=9", row),
        *_searches("products/", searches),
        Page("stock history", "products/1/stock/"),
        Page("a sale's products", "sales/1/products/"),
        Page("empty", "orders/new/"),
    ]
