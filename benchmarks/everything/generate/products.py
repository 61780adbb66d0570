"""The catalog: the peers' products, given long descriptions, many variants and deep categories."""

from itertools import product as combinations

from benchmarks.peers import catalog
from benchmarks.peers.dallah_fill import fill
from dallah.shop.catalog.edits import Count, ProductEdit, VariantEdit
from dallah.shop.catalog.models import Category, Variant
from tests.support import addons, build

LARGEST = 100  # a product with 250 variants, a long description and add-ons, as is every 500th
LEVELS = ("تشكيلة", "مجموعة", "طراز", "إصدار")  # below a shelf, which is the second level
BRANCHES = 3
MANY_OPTIONS = {
    "اللون": ("أبيض", "أسود", "أحمر", "أزرق", "أخضر", "بني", "رمادي", "ذهبي", "فضي", "رملي"),
    "المقاس": ("36", "38", "40", "42", "44"),
    "الخامة": ("قطن", "صوف", "حرير", "كتان", "جلد"),
}
LONG_DESCRIPTION = "".join(
    f"<h3>{style}</h3><p>{' '.join(catalog.SENTENCES)}</p>" for style in catalog.STYLES[:8]
)


def write_products(count: int) -> None:
    leaves: dict[int, list[int]] = {}

    def adjust(number: int, edit: ProductEdit) -> None:
        (shelf,) = edit.category_ids
        if shelf not in leaves:
            leaves[shelf] = _branches_below(Category.objects.get(pk=shelf))
        edit.category_ids = [leaves[shelf][number // len(catalog.SHELVES) % BRANCHES]]
        if number % 20 == 0:
            edit.product.description += LONG_DESCRIPTION
            edit.product.addons = [addons.ENGRAVING, addons.RIBBON, addons.FILLING]
        if number % 500 == LARGEST:
            _give_many_variants(number, edit)
        vary(number, edit)

    fill(catalog.generate(count), adjust)


def vary(number: int, edit: ProductEdit) -> None:
    """In every hundred, make three drafts, one featured, one sold out and two low in stock.

    Each product also gets its brand, an origin and a cost, and one in ten a tag.
    """
    place = number * 37 % 101
    edit.brand = build.named(edit.product.name.split()[1])
    origin = catalog.ORIGINS[number % len(catalog.ORIGINS)]
    edit.product.attributes = [build.attribute(catalog.ATTRIBUTE, origin)]
    edit.product.tags = [build.named(catalog.TAG)] if place > 90 else []
    edit.product.status = "draft" if place in (1, 2, 3) else "published"
    edit.product.featured = place == 4
    for each in edit.variants:
        each.variant.cost, each.variant.grams = each.variant.price * 6 // 10, 400
        if place in (5, 6, 7):
            each.count = Count(place - 5)


def _branches_below(shelf: Category) -> list[int]:
    leaves = []
    for branch in range(1, BRANCHES + 1):
        parent = shelf
        for level in LEVELS:
            parent = build.category(f"{level} {shelf.name} {branch}", parent)
        leaves.append(parent.pk)
    return leaves


def _give_many_variants(number: int, edit: ProductEdit) -> None:
    edit.product.options = [build.attribute(name, *each) for name, each in MANY_OPTIONS.items()]
    edit.variants = [
        VariantEdit(
            Variant(sku=f"P{number}-{at}", price=9000 + 100 * at, choices=list(choices)),
            Count(catalog.STOCK),
        )
        for at, choices in enumerate(combinations(*MANY_OPTIONS.values()))
    ]
