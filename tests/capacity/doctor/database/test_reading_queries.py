import pytest
from hypothesis import given
from hypothesis import strategies as st

from dallah.capacity.doctor.database.filters import filters_on
from dallah.capacity.sql_text import without_literals


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            "SELECT a1 FROM t2 WHERE b = 'it''s' AND c > -1.5e+3",
            "SELECT a1 FROM t2 WHERE b = ? AND c > -?",
        ),
        (
            'SELECT "T"."a" FROM "T" WHERE x IN (1, $2,0xFF)',
            'SELECT "T"."a" FROM "T" WHERE x IN (?)',
        ),
        (
            "SELECT $$x$$ || $a$ $$ x $a$ || U&'x' || E'\\\\' || true",
            "SELECT ? || ? || ? || ? || ?",
        ),
        ("/* x /* x */ x */ SELECT 1 -- x\n FROM t", "SELECT ? FROM t"),
        ("SELECT 'cut sho", "SELECT ? …"),
        ("SELECT E'a\\' secret', 'b'", "SELECT ? …"),
        ("SELECT 'a\\', 'secret'", "SELECT ? …"),
        ('SELECT 1 WHERE a = "ali@example.com"', "SELECT ? WHERE a = ?"),
        ("ALTER ROLE app PASSWORD 'secret'", "ALTER ROLE …"),
        ("SET app.key = secret", "SET …"),
        ("SELECT 1; SET app.key = secret", "SELECT ?; …"),
        ("secret", "…"),
    ],
)
def test_literals_are_removed(query, expected):
    assert without_literals(query) == expected


@given(
    around=st.lists(st.text("'\\\"$/*-e \n", max_size=6), min_size=2, max_size=2),
    cut=st.integers(10, 90),
)
def test_no_quoted_value_survives_however_the_query_is_cut(around, cut):
    value = "ZZZ".join(around)
    plain = value.replace("'", "''")
    escaped = value.replace("\\", "\\\\").replace("'", "\\'")

    for literal in (f"'{plain}'", f"E'{escaped}'", f"$q${value}$q$"):
        assert "Z" not in without_literals(f"SELECT {literal}, {literal} FROM t"[:cut])


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT * FROM orders WHERE Email=?", ("email", "equal")),
        ('SELECT "orders"."id" FROM "orders" WHERE "orders"."Ref" IN (?)', ("Ref", "equal")),
        (
            "SELECT ? FROM users u JOIN public.orders o ON o.user_id = u.id WHERE u.name = ?",
            ("user_id", "join"),
        ),
        ("SELECT * FROM orders WHERE UPPER(orders.email::text) = UPPER(?)", ("email", "upper")),
        ("UPDATE orders SET paid = ? WHERE ? = ref", ("ref", "equal")),
        ("DELETE FROM orders WHERE made < now()", ("made", "range")),
        ("SELECT * FROM orders AS o WHERE o.note ILIKE ?", ("note", "like")),
        ("SELECT * FROM orders ORDER BY made DESC LIMIT ?", ("made", "order")),
    ],
)
def test_the_column_that_a_query_searches_by(query, expected):
    assert filters_on("orders", query)[0] == expected


def test_another_tables_query_says_nothing():
    assert filters_on("orders", "SELECT * FROM old_orders WHERE email = ?") is None
