import sys
import threading
from contextlib import contextmanager

import pytest
from django.db import IntegrityError, connection, transaction

from dallah.infra.database.background_writes import writing_in_background
from dallah.infra.database.rows import new_row
from dallah.infra.database.writes import insert
from dallah.shop.catalog.models import Product, StockItem

pytestmark = pytest.mark.usefixtures("shop")


def add(prefix, count=60):
    made = [new_row(Product, slug=f"{prefix}{n}", name="بن") for n in range(count)]
    insert(made)
    return {each.slug: each.pk for each in made}


def stored():
    return dict(Product.objects.values_list("slug", "pk"))


@contextmanager
def in_background():
    with transaction.atomic(), writing_in_background():
        yield


def test_rows_are_told_their_ids_and_a_query_sees_them():
    add("deleted", 3)
    Product.objects.all().delete()

    with in_background():
        told = add("a") | add("b") | add("few", 2) | add("c")
        assert stored() == told
        told |= add("d")

    assert (stored(), len(told)) == (told, 242)


def test_the_caller_goes_on_while_an_insert_runs():
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL runs in processes of its own.")
    went_on, waits = threading.Event(), []

    def hold(execute, sql, *rest):
        if sql.startswith("INSERT"):
            waits.append(went_on.wait(5))
        return execute(sql, *rest)

    with connection.execute_wrapper(hold), in_background():
        add("a")
        went_on.set()

    assert (waits, len(stored())) == ([True], 60)


def test_nothing_runs_after_an_insert_that_fails():
    ran = []

    def note(execute, sql, *rest):
        ran.append(sql)
        return execute(sql, *rest)

    def write():
        with connection.execute_wrapper(note), in_background():
            add("a")
            add("a")
            insert([new_row(StockItem, product_id=n, quantity=1) for n in range(60)])

    with pytest.raises(IntegrityError):
        write()

    assert (stored(), [sql for sql in ran if "stockitem" in sql]) == ({}, [])


def test_an_interruption_leaves_no_row_and_no_thread():
    before = threading.active_count(), sys.getswitchinterval()

    def write():
        with in_background():
            for prefix in "abcdef":
                add(prefix)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()

    assert (stored(), (threading.active_count(), sys.getswitchinterval())) == ({}, before)
