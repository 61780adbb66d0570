"""The statements in every `queries.py`, held to the ORM while a shop is really used.

`infra/database/test_rows.py` covers each model's columns. This covers the joins and offsets of the
statements themselves, and finds those statements by itself.
"""

import ast
import re
from datetime import timedelta
from importlib import import_module
from pathlib import Path

from django.apps import apps
from django.utils import timezone

import dallah
from dallah.infra.database.rows import Columns
from dallah.infra.outbox.hold import current_hold
from dallah.infra.outbox.models import Restore
from dallah.shop.catalog.models import Variant
from dallah.shop.payments.methods import payment_methods
from dallah.shop.payments.models import Option
from dallah.shop.store.models import current_store
from dallah.shop.webhooks.models import Endpoint
from tests.support import build, shopping

ROOT = Path(dallah.__file__).parent
# It reads a SQLite file that is no longer the shop's database, and that Django does not know.
READS_ANOTHER_DATABASE = ["local_state.py"]


def declared_columns():
    """Name every `Columns` that a module of queries has."""
    found = {}
    for package in ("infra", "shop", "web"):
        for path in (ROOT / package).rglob("*queries.py"):
            module = ".".join(path.relative_to(ROOT.parent).with_suffix("").parts)
            for name, value in vars(import_module(module)).items():
                if isinstance(value, Columns):
                    found.setdefault(value, f"{module}.{name}")
    return found


def typed(values):
    return [(value, type(value)) for value in values]


def use_the_shop(visitor):
    Option.objects.create(name="تحويل", enabled=True)
    Endpoint.objects.create(url="https://hooks.example/none", events=["product.deleted"])
    product = build.product(
        sku="BN", pictures=[build.picture()], categories=[build.category()], brand="دلة"
    )
    build.product_with_variants("كوب", ["الحجم"], ("S", 100, 1, "صغير"), ("L", 200, 1, "كبير"))
    build.offer(product)
    build.order(("S", 1))
    ends = timezone.now() + timedelta(days=1)
    build.edit_product(product, variant={"sale_price": 900, "sale_ends": ends})
    Variant.objects.update(choices=["كبير"])
    for path in ("/products", f"/api/v1/products/{product.slug}", "/api/v1/products?q=بن"):
        assert visitor.get(path).status_code == 200
    Variant.objects.update(choices=[])
    assert visitor.get(product.path).status_code == 200
    shopping.add(visitor, product.pk)
    assert visitor.get(shopping.check_out(visitor).headers["Location"]).status_code == 200
    for _ in range(2):
        body, headers = build.order_body("BN"), {"Idempotency-Key": "k"}
        assert visitor.post("/api/v1/orders", json=body, headers=headers).status_code == 201
    assert len(payment_methods(current_store())) == 2
    build.run_jobs()
    assert Restore.objects.create(token="t", backup_at=ends, restored_at=ends) == current_hold()


def test_every_row_that_plain_sql_reads_is_one_that_the_orm_has(visitor, monkeypatch):
    read, used, wrong = Columns.values, set(), []

    def compared(columns, row):
        values = read(columns, row)
        names = [field.attname for field in columns.fields]
        if typed(values) not in map(typed, columns.model._base_manager.values_list(*names)):
            wrong.append((columns.model, dict(zip(names, values, strict=True))))
        used.add(columns)
        return values

    monkeypatch.setattr(Columns, "values", compared)

    use_the_shop(visitor)

    assert wrong == []
    unused = [name for columns, name in declared_columns().items() if columns not in used]
    assert unused == [], "Make `use_the_shop` read a row through each of these."


def test_sql_on_the_shops_tables_is_only_in_modules_of_queries():
    tables = "|".join(model._meta.db_table for model in apps.get_models(include_auto_created=True))
    statement = re.compile(rf"\b(FROM|JOIN|INTO|UPDATE) \"?({tables})\b")
    with_sql = [
        path
        for package in ("shop", "web")
        for path in (ROOT / package).rglob("*.py")
        if "migrations" not in path.parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and statement.search(str(node.value))
    ]

    assert ROOT / "shop" / "cart" / "queries.py" in with_sql
    others = {path.name for path in with_sql if not path.name.endswith("queries.py")}
    assert sorted(others) == READS_ANOTHER_DATABASE
