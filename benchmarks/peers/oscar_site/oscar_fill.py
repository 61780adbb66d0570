"""Loads the catalog into Oscar, and writes down the addresses that it gave everything."""

import json
import sys
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from oscar.core.loading import get_class, get_model
from PIL import Image

PICTURE_FILES = 24  # every picture has a row, but they share files, and so thumbnails


def create(model: str, **fields: object):
    return get_model(*model.split(".")).objects.create(**fields)


def fill(catalog: dict) -> dict:
    create("address.Country", iso_3166_1_a2="SA", printable_name="SA", is_shipping_country=True)
    kind, partner = create("catalogue.ProductClass", name="Goods"), create("partner.Partner")
    from_trail = get_class("catalogue.categories", "create_from_breadcrumbs")
    shelves = [from_trail(" > ".join(trail)) for trail in catalog["shelves"]]
    products = []
    for each in catalog["products"]:
        has_sizes = len(each["variants"]) > 1
        product = create(
            "catalogue.Product",
            product_class=kind,
            structure="parent" if has_sizes else "standalone",
            title=each["name"],
            slug=f"item-{each['number']}",
            description=each["description"],
        )
        product.categories.add(shelves[each["shelf"]])
        for at in range(each["pictures"]):
            file = f"{(each['number'] + at) % PICTURE_FILES}.jpg"
            create("catalogue.ProductImage", product=product, original=file, display_order=at)
        sold = []
        for variant in each["variants"]:
            child = {"structure": "child", "title": f"{each['name']} {variant['size']}"}
            sold.append(
                create("catalogue.Product", parent=product, **child) if has_sizes else product
            )
            create(
                "partner.StockRecord",
                product=sold[-1],
                partner=partner,
                partner_sku=variant["sku"],
                price=variant["riyals"],
                num_in_stock=catalog["stock"],
            )
        products.append({"path": product.get_absolute_url(), "first_variant": sold[0].pk})
    return {"products": products, "shelves": [shelf.get_absolute_url() for shelf in shelves]}


def main() -> None:
    django.setup()
    call_command("migrate", verbosity=0)
    settings.MEDIA_ROOT.mkdir(exist_ok=True)
    for number in range(PICTURE_FILES):
        Image.new("RGB", (900, 900), (number * 10, 90, 60)).save(
            settings.MEDIA_ROOT / f"{number}.jpg"
        )
    with transaction.atomic():
        addresses = fill(json.loads(Path(sys.argv[1]).read_text()))
    call_command("rebuild_index", interactive=False, verbosity=0)
    from haystack.query import SearchQuerySet

    if (indexed := SearchQuerySet().count()) != len(addresses["products"]):
        sys.exit(f"The search index holds {indexed} products.")
    (settings.KEPT / "addresses.json").write_text(json.dumps(addresses))


if __name__ == "__main__":
    main()
