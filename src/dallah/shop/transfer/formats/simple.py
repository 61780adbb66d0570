"""The file that a merchant types: `sku,name,price,stock`, one row for each thing sold."""

from collections.abc import Collection, Iterator

from django.utils.translation import gettext as _

from dallah.shop.catalog.edits import Count, check_quantity
from dallah.shop.transfer.numbers import currency_names
from dallah.shop.transfer.records import BadRow, Note, ProductRecord, VariantRecord, excerpt
from dallah.shop.transfer.sheet import Row, Sheet, header_key, header_keys

_HEADERS = {
    "sku": "sku, code, product code, item code, product sku, item number, الرمز, رمز المنتج, "
    "رمز الصنف, رمز التخزين, الكود, كود المنتج, كود الصنف, رقم الصنف, رقم المنتج, رمز المنتج sku",
    "name": "name, title, product, item, product name, item name, product title, name ar, "
    "الاسم, اسم المنتج, المنتج, الصنف, اسم الصنف, العنوان, الاسم بالعربية, الاسم العربي",
    "price": "price, unit price, selling price, السعر, سعر المنتج, سعر البيع, سعر الوحدة, الثمن",
    "stock": "stock, quantity, qty, inventory, stock quantity, الكمية, المخزون, العدد, الرصيد, "
    "الكمية المتوفرة, الكمية المتاحة, كمية المخزون",
    "name_en": "name en, english name, name in english, الاسم بالإنجليزية, الاسم الإنجليزي, "
    "الاسم بالإنجليزي",
    "description": "description, description ar, الوصف, وصف المنتج, التفاصيل",
    "category": "category, التصنيف, تصنيف المنتج, الفئة, القسم",
}
_TOTALS = set(map(header_key, ("total", "grand total", "sum", "المجموع", "الإجمالي")))


def fields(currency: str) -> dict[str, str]:
    names = {field: headers.split(", ") for field, headers in _HEADERS.items()}
    names["price"] += [
        f"{price} {joint}{unit}"
        for price in names["price"]
        for joint in ("", "in ", "بال")
        for unit in currency_names(currency)
    ]
    return header_keys(names)


def missing(found: Collection[str], *, others: bool) -> list[str]:
    """`others` is whether there are unknown columns, one of which may be the price."""
    if "sku" in found and "stock" in found and not (others and "name" in found):
        return []
    needed = ["price"] if "sku" in found or "name" in found else ["sku", "name", "price"]
    return [field for field in needed if field not in found]


def records(sheet: Sheet, warnings: list[Note]) -> Iterator[ProductRecord | BadRow]:
    if sheet.unread:
        warnings.append(
            Note(
                sheet.header.number,
                _("These columns were not read: %(columns)s.")
                % {"columns": ", ".join(map(excerpt, sheet.unread[:30]))},
            )
        )
    for row in sheet.rows:
        try:
            yield _record(row)
        except BadRow as fault:
            yield fault


def _record(row: Row) -> ProductRecord:
    row.check_width()
    sku, name = row.code("sku"), row.name("name")
    if not sku and not name:
        raise BadRow(row.number, _("The row has neither a SKU nor a name. Give it one."))
    if not sku and header_key(name) in _TOTALS:
        raise BadRow(row.number, _("This looks like a total. If it is a product, give it a SKU."))
    quantity = row.quantity("stock")
    if quantity is not None:
        row.read("stock", lambda _text: check_quantity(quantity))
    count = None if quantity is None else Count(quantity)
    return ProductRecord(
        row.number,
        [VariantRecord(row.number, sku, price=row.price("price"), count=count)],
        name=name,
        name_en=row.name("name_en"),
        description=row["description"],
        category=row.path("category"),
    )
