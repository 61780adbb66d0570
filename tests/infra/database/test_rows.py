"""Plain SQL stores and reads what the ORM would, for every model that is installed."""

import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pytest
from django.apps import apps
from django.db import IntegrityError, connection, models, transaction
from django.test.utils import isolate_apps

from dallah.infra.database import rows, writes
from dallah.infra.database.sql import fetch_all, json_rows
from dallah.shop.catalog.models import Product, StockItem
from dallah.shop.transfer.models import ImportedCount

AWKWARD = ["100%s {} %", 'قهوة "عربية" \\ ☕', "NULL", "12"]
MOMENT = datetime(2027, 3, 25, 10, 0, 0, 123, tzinfo=UTC)
MODELS = [
    model
    for model in apps.get_models(include_auto_created=True)
    if model._meta.app_config.name.startswith("dallah.")
]
# A value for each kind of field, given a number that is different in every cell.
SAMPLES = {
    models.BooleanField: lambda n: n % 3 == 0,
    models.IntegerField: lambda n: n,
    models.CharField: lambda n: chr(0x4E00 + n) + AWKWARD[n % 4],
    models.TextField: lambda n: chr(0x4E00 + n) + AWKWARD[n % 4],
    models.JSONField: lambda n: [[], {"a": [n, None, 1.5, AWKWARD[1]]}, "[12]"][n % 3],
    models.DateTimeField: lambda n: MOMENT + timedelta(hours=n),
    models.DateField: lambda n: date(2027, 3, 25) + timedelta(days=n),
    models.TimeField: lambda n: time(10, 0, 0, n),
    models.DurationField: lambda n: timedelta(days=n - 100, microseconds=n),
    models.DecimalField: lambda n: Decimal(n) + Decimal("0.10"),
    models.UUIDField: lambda n: UUID(int=n),
    models.BinaryField: lambda n: b"\x00\xff'\\%d" % n,
}


def sample(field, number):
    field = getattr(field, "target_field", field)
    value = next(make for kind, make in SAMPLES.items() if isinstance(field, kind))(number)
    return value[: field.max_length] if isinstance(field, models.CharField) else value


def sample_values(model, number):
    """Every second row leaves empty whatever may be."""
    return {
        field.attname: None if field.null and number % 2 else sample(field, number * 101 + at)
        for at, field in enumerate(model._meta.concrete_fields, 1000)
        if field is not model._meta.auto_field
    }


def typed(row):
    values = {field.attname: vars(row)[field.attname] for field in row._meta.concrete_fields}
    return {name: (value, type(value)) for name, value in values.items()}


def by_key(found):
    return {row.pk: typed(row) for row in found}


def stored(model):
    return by_key(model._base_manager.all())


def check_against_the_orm(model):
    model._base_manager.all().delete()
    made = []
    for numbers in ([0], [1, 2], range(3, 60)):  # one row, a few, and more than fit in parameters
        made += (some := [model(**sample_values(model, number)) for number in numbers])
        writes.insert(some)
    assert len(made) == 60
    assert stored(model) == by_key(made)

    first = made[0]
    same = {name: value for name, (value, _type) in typed(first).items()}
    assert model._base_manager.filter(**same).count() == 1  # it is spelled as the ORM spells it
    assert typed(rows.copy_row(first)) == typed(rows.new_row(model, **same)) == typed(first)

    assert by_key(rows.Columns(model, "t").where("true")) == stored(model)
    every = rows.Columns(model, "t")
    found = fetch_all(f'SELECT {every.sql} FROM "{model._meta.db_table}" t')
    assert by_key(every.of_each(found)) == stored(model)
    if any(isinstance(field, models.BinaryField) for field in model._meta.fields):
        with pytest.raises(TypeError, match="JSON cannot carry"):
            rows.Columns(model, "t", in_json=True)
    else:
        packed = rows.Columns(model, "t", in_json=True)
        table = connection.ops.quote_name(model._meta.db_table)
        ((text,),) = fetch_all(f"SELECT {json_rows(packed.sql)} FROM {table} t")
        assert by_key(map(packed.of, json.loads(text))) == stored(model)

    if not model._meta.is_composite_pk:
        assert typed(rows.find(model, first.pk)) == typed(first)
        for number, row in enumerate(made, 61):
            vars(row).update(sample_values(model, number) | {model._meta.pk.attname: row.pk})
        writes.update(made)
        assert stored(model) == by_key(made)


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model._meta.label)
def test_every_model_is_stored_and_read_as_by_the_orm(db, model):
    # The samples keep no rule of the shop's. Foreign keys are checked only at a commit.
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA ignore_check_constraints = on")
        else:
            for rule in model._meta.constraints:
                if isinstance(rule, models.CheckConstraint):
                    cursor.execute(
                        f"ALTER TABLE {model._meta.db_table} DROP CONSTRAINT {rule.name}"
                    )
        try:
            check_against_the_orm(model)
        finally:
            if connection.vendor == "sqlite":
                connection.connection.execute("PRAGMA ignore_check_constraints = off")
            transaction.set_rollback(True)


@isolate_apps("dallah.shop.catalog")
def test_so_is_every_kind_of_field_that_a_model_may_gain(transactional_db):
    class Future(models.Model):
        weight = models.DecimalField(max_digits=12, decimal_places=2, null=True)
        code = models.UUIDField(null=True)
        day = models.DateField(null=True)
        opens = models.TimeField(null=True)
        lasts = models.DurationField(null=True)
        facts = models.JSONField(null=True)
        is_fragile = models.BooleanField(null=True)

        class Meta:
            app_label = "catalog"

    with connection.schema_editor() as editor:
        editor.create_model(Future)
    try:
        check_against_the_orm(Future)
    finally:
        with connection.schema_editor() as editor:
            editor.delete_model(Future)


@isolate_apps("dallah.shop.catalog")
def test_a_field_that_json_would_round_is_refused():
    class Measured(models.Model):
        volume = models.FloatField()

        class Meta:
            app_label = "catalog"

    with pytest.raises(TypeError, match="Measured's float"):
        rows.Columns(Measured, "t", in_json=True)


def inserted():
    products = [rows.new_row(Product, slug=text, name=text, updated_at=MOMENT) for text in AWKWARD]
    writes.insert(products)
    return products


def test_new_rows_get_their_own_ids_also_after_a_deletion(shop):
    Product.objects.create(slug="gone", name="gone").delete()

    found = [Product.objects.get(pk=product.pk) for product in inserted()]

    assert [(each.name, each.updated_at) for each in found] == [(t, MOMENT) for t in AWKWARD]


@pytest.mark.parametrize("count", [2, 60])
def test_values_without_instances_get_the_shared_values_and_the_defaults(shop, count):
    given = [(f"s{n}", AWKWARD[n % 4], [n] * (n % 2)) for n in range(count)]

    writes.insert_values(Product, ("slug", "name", "tags"), given, summary="١%s", reprice_at=MOMENT)

    found = Product.objects.order_by("pk")
    assert list(found.values_list("slug", "name", "tags")) == given
    others = found.values_list("summary", "reprice_at", "status", "taxable", "options", "brand")
    assert list(others) == [("١%s", MOMENT, "published", True, [], None)] * count


def test_many_loaded_rows_share_no_list(shop):
    writes.insert([rows.new_row(Product, slug=str(n), name="بن") for n in range(30)])
    first, *others = rows.models_among(Product, "name", ["بن"])

    first.tags.append("x")

    assert [each.tags for each in others] == [[]] * 29


def test_many_rows_that_are_all_alike_are_all_inserted(shop):
    items = [rows.new_row(StockItem, product_id=7) for _ in range(60)]

    writes.insert(items)

    assert sorted(StockItem.objects.values_list("pk", flat=True)) == [each.pk for each in items]


def test_sqlite_keeps_a_null_character_among_many_rows(shop):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL stores no null character.")
    names = [f"a\0{n}" for n in range(60)]

    writes.insert([rows.new_row(Product, slug=str(n), name=name) for n, name in enumerate(names)])

    assert list(Product.objects.order_by("pk").values_list("name", flat=True)) == names


def test_an_insert_of_many_rows_is_whole_or_not_at_all(shop):
    with pytest.raises(IntegrityError):
        writes.insert([rows.new_row(Product, slug=str(n % 200), name="بن") for n in range(201)])

    assert not Product.objects.exists()


@pytest.mark.parametrize("count", [2, 400])
def test_an_insert_can_replace_stored_rows(shop, count):
    ImportedCount.objects.create(item_id=1, quantity=5, seen=5)

    writes.insert([ImportedCount(item_id=pk, quantity=7) for pk in range(count)], replace=True)

    assert list(ImportedCount.objects.values_list("quantity", "seen")) == [(7, None)] * count


def test_an_update_keeps_json_times_and_blanks(shop):
    first, second, *_others = inserted()
    first.options, first.reprice_at, first.name = [{"name": AWKWARD[1]}], MOMENT, "not written"

    writes.update([first, second], without=["name"])

    found = Product.objects.order_by("pk").values_list("name", "options", "reprice_at")
    assert list(found[:2]) == [(AWKWARD[0], first.options, MOMENT), (AWKWARD[1], [], None)]


def test_any_text_can_be_a_key(shop):
    inserted()

    found = rows.values_among(Product, "slug", [*AWKWARD, None, "x"], "slug", "updated_at")

    assert sorted(found) == sorted((text, MOMENT) for text in AWKWARD)
