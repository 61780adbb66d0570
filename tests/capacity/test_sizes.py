import pytest

from dallah.capacity import sizes
from dallah.capacity.errors import UsageError


@pytest.mark.parametrize(
    "text", ["1.5G", "1.5 GB", "1.5GiB", "1536Mi", "1,536m", "١٫٥G", "1610612736"]
)
def test_memory_as_people_write_it(text):
    assert sizes.parse_memory(text, "--memory") == 1536 * 2**20


def test_traffic_is_decimal_unless_it_says_otherwise():
    assert sizes.parse_size("20KB", "--size", unit=1000) == 20_000
    assert sizes.parse_size("20KiB", "--size", unit=1000) == 20_480


@pytest.mark.parametrize("text", ["100000", "100,000", "100_000", "100k", "0.1M", "1e5", "١٠٠٬٠٠٠"])
def test_counts_as_people_write_them(text):
    assert sizes.parse_count(text, "--users") == 100_000


@pytest.mark.parametrize("parse", [sizes.parse_memory, sizes.parse_count, sizes.parse_cpus])
@pytest.mark.parametrize(
    "text", ["", "nan", "inf", "-1", "1,5", "0,500", "1e99", "9" * 5000, "2 cats", "\x1b[2J", "²"]
)
def test_nonsense_is_refused_by_the_flags_name(parse, text):
    with pytest.raises(UsageError, match=r"^--flag [ -~²…]{10,200}$"):
        parse(text, "--flag")


def test_memory_without_a_unit_is_not_taken_for_megabytes():
    with pytest.raises(UsageError, match="512 bytes; give the unit"):
        sizes.parse_memory("512", "--memory")


def test_printing():
    assert [sizes.format_memory(n) for n in (0, 1536, 2**30 - 1)] == ["0 bytes", "1.5 KiB", "1 GiB"]
    assert [sizes.format_number(n) for n in (0.00001, 3.65, 99.99, 1e6)] == [
        "0.00001",
        "3.65",
        "100",
        "1,000,000",
    ]
    assert sizes.counted(sizes.parse_cpus("1000m"), "CPU") == "1 CPU"
