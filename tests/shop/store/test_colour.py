import pytest
from hypothesis import given
from hypothesis import strategies as st

from dallah.shop.store.colour import contrast, palette_of


@pytest.mark.parametrize(("colour", "ratio"), [("#000000", 21), ("#767676", 4.54), ("#ff0000", 4)])
def test_contrast_with_white_is_wcags(colour, ratio):
    assert round(contrast(colour, "#ffffff"), 2) == ratio


@given(st.binary(min_size=3, max_size=3))
def test_text_is_readable_whatever_the_colour(channels):
    fill, on_fill, brand = palette_of(f"#{channels.hex()}")

    assert fill == f"#{channels.hex()}"
    assert contrast(fill, on_fill) >= 4.5
    assert min(contrast(brand, paper) for paper in ("#ffffff", "#faf6ef", "#f0e8da")) >= 4.5


def test_a_dark_colour_is_left_as_it_is():
    assert palette_of("#1f4a3d") == ("#1f4a3d", "#ffffff", "#1f4a3d")
