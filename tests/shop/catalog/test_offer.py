from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dallah.shop.catalog.models import Product, Sale, Variant
from dallah.shop.catalog.offer import Offer, offer_for


def hour(number):
    return None if number is None else datetime(2030, 1, 1, tzinfo=UTC) + timedelta(hours=number)


def unit(price, *sales, **fields):
    """Each sale is a rate, and the hours at which it starts and ends."""
    terms = [Sale(rate=rate, starts=hour(a), ends=hour(b)).terms for rate, a, b in sales]
    return Variant(product=Product(sale_terms=terms), price=price, **fields)


@pytest.mark.parametrize(
    ("price", "rate", "expected"),
    [(12000, 2500, 9000), (105, 1000, 95), (101, 2500, 76), (103, 2500, 77), (10, 9999, 1)],
)
def test_a_sale_price_is_rounded_half_up_and_never_zero(price, rate, expected):
    assert offer_for(unit(price, (rate, None, None)), hour(0)) == Offer(expected, price, None)


def test_a_sale_too_small_to_change_the_price_strikes_nothing_through():
    assert offer_for(unit(10, (1, None, None)), hour(0)) == Offer(10, None, None)


def test_the_lowest_price_wins_and_each_start_and_end_is_announced():
    own = {"sale_price": 7500, "sale_starts": hour(2), "sale_ends": hour(5)}
    item = unit(10000, (1000, 1, 6), (5000, 3, 4), **own)

    assert [offer_for(item, hour(n)) for n in range(7)] == [
        (10000, None, hour(1)),
        (9000, 10000, hour(2)),
        (7500, 10000, hour(3)),
        (5000, 10000, hour(4)),
        (7500, 10000, hour(5)),
        (9000, 10000, hour(6)),
        (10000, None, None),
    ]


HOURS = st.none() | st.integers(0, 10)


@given(
    price=st.integers(1, 10**6),
    sales=st.lists(st.tuples(st.integers(1, 9999), HOURS, HOURS), max_size=4),
    own=st.tuples(st.none() | st.integers(1, 10**6), HOURS, HOURS),
    now=st.integers(0, 10),
)
def test_the_price_is_constant_until_the_moment_that_it_names(price, sales, own, now):
    item = unit(price, *sales, sale_price=own[0], sale_starts=hour(own[1]), sale_ends=hour(own[2]))

    offer = offer_for(item, hour(now))

    end = offer.until or hour(12)
    moments = [hour(n) for n in range(now, 12) if hour(n) < end] + [end - timedelta.resolution]
    assert end > hour(now)
    assert {offer_for(item, each)[:2] for each in moments} == {offer[:2]}
    assert 1 <= offer.price <= price
