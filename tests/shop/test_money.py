import pytest
from hypothesis import given
from hypothesis import strategies as st

from dallah.shop.money import CURRENCIES, decimal_string, parse_amount
from dallah.shop.pricing.quote import tax_on
from dallah.shop.refusal import BadInput


@pytest.mark.parametrize(
    ("text", "currency", "minor"),
    [("120", "SAR", 12000), ("١٢٠٫٥", "SAR", 12050), ("0.100", "SAR", 10), ("18.6", "KWD", 18600)],
)
def test_amounts_are_read_exactly(text, currency, minor):
    assert parse_amount(text, currency) == minor


@pytest.mark.parametrize("text", ["", "-1", "1e3", "NaN", "1,250", "1.005", "1" * 11, "1.2.3", "²"])
def test_what_would_need_a_guess_is_refused(text):
    with pytest.raises(BadInput):
        parse_amount(text, "SAR")


@given(st.integers(0, 10**11 - 1), st.sampled_from(CURRENCIES))
def test_writing_then_reading_gives_the_same_amount(minor, currency):
    assert parse_amount(decimal_string(minor, currency), currency) == minor


@pytest.mark.parametrize(
    ("amount", "rate", "included", "expected"),
    [
        (11500, 1500, True, 1500),
        (3950, 1500, True, 515),
        (10, 1500, False, 2),  # 1.5 rounds up
        (18600, 0, True, 0),
    ],
)
def test_tax(amount, rate, included, expected):
    assert tax_on(amount, rate, included) == expected
