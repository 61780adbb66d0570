"""What the shop of a drill sells."""

from typing import Any, NamedTuple

FIRST_PRICE = 100


class Good(NamedTuple):
    sku: str
    name: str
    category: str
    stock: int


_ORIGINS = "هرري خولاني حرازي برازيلي كولومبي كيني سومطري يمني"
_WARES = "دلة فنجان مطحنة ميزان غلاية محماس صينية مصفاة"
_PLENTY = 100_000

# The merchant keeps changing these prices.
REPRICED = [
    Good(f"BEAN-{n}", f"بن {name}", "قهوة", _PLENTY) for n, name in enumerate(_ORIGINS.split())
]
# Nothing purges these pages, which show only their own category beside them.
STEADY = [Good(f"WARE-{n}", name, "أدوات", _PLENTY) for n, name in enumerate(_WARES.split())]
# More buyers want each of these than there are units.
SCARCE = [Good(f"RARE-{n}", f"محصول نادر {n}", "نوادر", 2) for n in range(12)]
# Only a drill's own visitors open this one.
LAUNCH = Good("LAUNCH", "صندوق الموسم", "جديد", _PLENTY)

GOODS = [*REPRICED, *STEADY, *SCARCE, LAUNCH]
PRODUCTS_CSV = "sku,name,category,stock,price\n" + "".join(
    f"{','.join(map(str, good))},{FIRST_PRICE}\n" for good in GOODS
)


class Listed(NamedTuple):
    """A good as the shop has published it."""

    id: int
    path: str
    api_path: str


def listing_of(products: list[dict[str, Any]]) -> dict[str, Listed]:
    return {
        each["variants"][0]["sku"]: Listed(each["id"], each["url"], f"/api/v1{each['url']}")
        for each in products
    }


def whole(amount: str) -> int:
    return int(amount.partition(".")[0])
