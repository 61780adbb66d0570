import hashlib
import itertools
import random
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection, models
from django.test.utils import CaptureQueriesContext

from dallah.infra.database.writes import insert
from dallah.infra.statements import run
from dallah.infra.uuid7 import uuid7
from dallah.shop.catalog.models import Product
from dallah.shop.customers.models import Customer
from dallah.shop.orders.models import Order
from dallah.web.backoffice.listing import has_words, words_of
from dallah.web.backoffice.lookup import indexes, on_postgresql, on_sqlite
from dallah.web.backoffice.lookup import newest as looking
from dallah.web.backoffice.lookup.indexes import COMPANIES, INDEXES, SPELLING
from dallah.web.backoffice.lookup.newest import IndexLookup, Search, newest
from dallah.web.backoffice.lookup.on_sqlite import BATCH
from tests.support import build

_numbers = itertools.count()
LETTERS = [*'اأإآةهيىئوؤمـ1١aA"%| -', "مُ"]


@pytest.fixture(autouse=True)
def _always_by_the_index(shop, monkeypatch):
    monkeypatch.setattr(looking, "GLANCE", 0)


def add(*names):
    return Customer.objects.bulk_create(
        Customer(name=name, email=f"{next(_numbers)}@example.com") for name in names
    )


def by_name(text):
    return Search(has_words("name", text), [IndexLookup(indexes.CUSTOMERS, [words_of(text)])])


def found(search, most=1000, **options):
    return newest(Customer.objects.all(), "id", search, most, **options)


def candidates(search):
    wanted = [(each, looking._trigram_sets(each, "default")) for each in search.lookups]
    return looking._candidates(wanted, (), 1000, "default")


def test_the_index_finds_what_reading_every_row_finds_through_edits_and_deletions():
    pick = random.Random(8)

    def text(length):
        return "".join(pick.choices(LETTERS, k=length))

    hits = 0
    for _ in range(3):
        add(*(text(20) for _ in range(2 * BATCH + 7)))
        ids = list(Customer.objects.values_list("pk", flat=True))
        for pk in pick.sample(ids, 30):
            Customer.objects.filter(pk=pk).update(name=text(20))
        Customer.objects.filter(pk__in=pick.sample(ids, 20)).delete()
        for _ in range(40):
            search = by_name(text(pick.randint(0, 4)).replace("ـ", "").replace("ُ", "") + "ا")
            read = Customer.objects.filter(search.condition).order_by("-pk")
            assert found(search) == [each.pk for each in read]
            assert found(search, 3) == [each.pk for each in read[:3]]
            hits += len(read)
    assert hits > 300


def test_a_name_that_is_erased_leaves_the_index():
    first, second, *_ = add("بُثينة", "بثينه", *["سعد"] * (BATCH - 2))
    assert found(by_name("بثينة")) == [second.pk, first.pk]

    Customer.objects.filter(pk=first.pk).update(name="")
    second.delete()
    add(*["سعد"] * (BATCH - 1))

    if connection.vendor == "sqlite":  # whose waiting rows are candidates for anything
        with connection.cursor() as cursor:
            cursor.execute("SELECT rowid FROM lookup_customer WHERE lookup_customer MATCH 'بثي'")
            assert cursor.fetchall() == []
    assert found(by_name("بثينة")) == []


@pytest.mark.parametrize("most_candidates", [30_000, 200])
def test_a_match_is_found_behind_many_false_candidates(monkeypatch, most_candidates):
    monkeypatch.setattr(looking, "MOST_CANDIDATES", most_candidates)
    wanted, *_ = add("1234", *["123 234"] * 700)

    assert found(by_name("1234"), 1) == [wanted.pk]


def test_values_that_repeat_count_once():
    add("سعد الأول", *["سعد الثاني"] * 300, "سعد الثالث")

    assert found(by_name("سعد"), 3, of="name") == ["سعد الثالث", "سعد الثاني", "سعد الأول"]


def lost_indexes_and_triggers():
    names = {"stock_low", *(index.name for index in INDEXES)}
    listed = "SELECT relname FROM pg_class"
    if connection.vendor == "sqlite":
        listed = "SELECT name FROM sqlite_master"
        names |= {f"{i.name}_{when}" for i in INDEXES for when in ("added", "changed", "removed")}
    with connection.cursor() as cursor:
        cursor.execute(listed)
        return names - {name for (name,) in cursor.fetchall()}


def test_no_later_migration_has_lost_an_index_or_a_trigger():
    assert lost_indexes_and_triggers() == set()


def test_a_migration_that_remakes_the_tables_leaves_search_working():
    renamed, *_ = add("بثينة", *["سعد"] * BATCH)
    with connection.schema_editor() as editor:
        for label in ("customers.Customer", "orders.Order", "catalog.StockItem"):
            column = models.IntegerField(default=int)  # a constant would be added in place
            column.set_attributes_from_name("added_later")
            editor.add_field(apps.get_model(label), column)
            editor.remove_field(apps.get_model(label), column)
    Customer.objects.filter(pk=renamed.pk).update(name="جمانة")  # as a data migration might
    assert bool(lost_indexes_and_triggers()) == (connection.vendor == "sqlite")

    emit_post_migrate_signal(0, False, "default", plan=["a migration"])

    (later,) = add("جمانة")
    assert lost_indexes_and_triggers() == set()
    assert found(by_name("جمانة")) == [later.pk, renamed.pk]


@pytest.mark.parametrize(
    ("migration", "vendor", "digest"),
    [
        ("0001_indexes", "sqlite", "b73661e511a4264e"),
        ("0001_indexes", "postgresql", "424bddb87c64eb05"),
        ("0002_name_spellings", "sqlite", "0bb07945f224f7aa"),
        ("0002_name_spellings", "postgresql", "f01dfe439d440c1a"),
    ],
)
def test_a_released_migration_still_runs_the_statements_that_it_ran(migration, vendor, digest):
    statements = []
    editor = SimpleNamespace(
        connection=SimpleNamespace(vendor=vendor), execute=lambda sql, _: statements.append(sql)
    )

    module = import_module(f"dallah.web.backoffice.migrations.{migration}")
    module.create_indexes(None, editor)

    words = " ".join(statements).split()
    assert hashlib.sha256(" ".join(words).encode()).hexdigest()[:16] == digest


def test_the_last_migration_builds_todays_indexes():
    last = import_module("dallah.web.backoffice.migrations.0002_name_spellings")
    built = [indexes.Index(*each, last.SPELLING) for each in last.INDEXES]
    # `test_migrations.py` holds the first two to their own migration.
    later = (indexes.CONTACTS, indexes.PAST_ORDERS, COMPANIES)
    wanted = [each for each in INDEXES if each not in later]
    companies = import_module("dallah.web.backoffice.migrations.0005_company_index")
    [ours], [todays] = companies.on_postgresql(), on_postgresql.creating(COMPANIES)
    assert ours.split() == todays.split()

    # As statements, since PostgreSQL uses an index only for the very same expression.
    assert [*map(on_postgresql.creating, built)] == [*map(on_postgresql.creating, wanted)]


def test_two_letters_are_looked_up_and_not_read_from_every_row():
    wanted = add("ظغ", "أظغر", "é ظَغ1", "Mr ZQ", "zqé")
    add(*["ظ غ"], *["هند"] * 2 * BATCH)

    for text, rows in (("ظغ", wanted[:3]), ("zQ", wanted[3:])):
        read = Customer.objects.filter(by_name(text).condition).order_by("-pk")
        assert found(by_name(text)) == [each.pk for each in read]
        assert {each.pk for each in rows} <= set(found(by_name(text)))
        assert len(candidates(by_name(text))) < BATCH


def test_a_rare_letter_is_looked_up_on_sqlite_wherever_it_stands(monkeypatch):
    wanted = add("ظ", "حافظ", "é ظَ1", "ظé", "Mr Q", "أمل")
    last = Customer.objects.create(name="هند", email="x@example.iq")
    add(*["هند"] * 2 * BATCH)
    by_email = Search(models.Q(email__icontains="Q"), by_name("Q").lookups)

    for search, rows in (
        (by_name("ظ"), wanted[:4]),
        (by_name("q"), wanted[4:5]),
        (by_name("إ"), [wanted[1], wanted[5]]),
        (by_email, [last]),
    ):
        assert found(search) == [each.pk for each in reversed(rows)]
    if connection.vendor == "sqlite":
        assert wanted[0].pk in (some := candidates(by_name("ظ")))
        assert len(some) < BATCH
    monkeypatch.setattr(looking, "MOST_CANDIDATES", BATCH + 10)  # so that the letter is common
    assert found(by_name("ه"), 1) == [Customer.objects.latest("pk").pk]
    assert len(found(by_name("ه"))) == 2 * BATCH + 1


def test_a_common_name_in_a_tab_of_few_rows_reads_only_those():
    first, *_rest = add(*["محمد"] * 6 * BATCH)

    with CaptureQueriesContext(connection) as captured:
        assert found(by_name("محمد").within(models.Q(email=first.email)), 2) == [first.pk]

    assert sum("lookup_" in each["sql"] or "WITH found" in each["sql"] for each in captured) == 1


@pytest.mark.parametrize("rebuilt", [False, True])
def test_the_index_of_companies_follows_orders_that_gain_change_and_lose_theirs(rebuilt):
    pick, names = random.Random(3), ["شركة الأفق", "مؤسسة الافق الجديد", "Nakheel Co", None]
    if rebuilt and connection.vendor == "sqlite":  # as after a migration that remakes the table
        for statement in (*on_sqlite.dropping(COMPANIES), *on_sqlite.creating(COMPANIES)):
            run(statement)

    def business():
        return (name := pick.choice(names)) and {"name": name, "vat_number": "3"}

    build.product(sku="BN")
    order = build.order(("BN", 1))
    for number in range(2000, 2000 + 2 * BATCH):
        order.pk, order.number, order.business = uuid7(order.created_at), number, business()
        insert([order])
    for _change in range(4 * BATCH):
        Order.objects.filter(number=2000 + pick.randrange(2 * BATCH)).update(business=business())
    Order.objects.filter(number__range=(2000, 2010)).delete()

    for text in ("الافق", "nakheel"):
        search = Search(has_words("business__name", text), [IndexLookup(COMPANIES, [(text,)])])
        read = set(Order.objects.filter(search.text).values_list("number", flat=True))
        false = set(candidates(search))
        assert (len(read) > 15, false - read) == (True, set())
        assert set(newest(Order.objects.all(), "number", search, 1000)) == read


@pytest.mark.parametrize("repaired", [False, True])
def test_imported_rows_are_indexed_in_the_same_spelling_as_others(repaired):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL has no triggers for this.")
    if repaired:
        run("DROP TRIGGER lookup_product_removed")
        emit_post_migrate_signal(0, False, "default", plan=["a migration"])
    names = [f"ب{letter}ت" for letter in (*SPELLING.dropped, *SPELLING.replaced)]
    names += [f"x{n}" for n in range(BATCH - len(names))]
    run("CREATE VIRTUAL TABLE temp.indexed USING fts5vocab(main, lookup_product, instance)")

    made = Product.objects.bulk_create(Product(name=n, slug=at) for at, n in enumerate(names))

    texts = {each.pk: SPELLING.apply(f"|{each.name}||") for each in made}
    wanted = {(pk, text[at : at + 3]) for pk, text in texts.items() for at in range(len(text) - 2)}
    assert set(run("SELECT doc, term FROM indexed")) == wanted
    Product.objects.all().delete()
    assert run("SELECT doc FROM indexed") == []
    run("DROP TABLE indexed")
