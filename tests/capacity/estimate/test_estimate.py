import pytest

from dallah.capacity.errors import UsageError
from dallah.capacity.estimate.latencies import measure_latencies
from tests.support.capacity_cli import as_json, output


def needed(flags):
    return [step["name"] for step in as_json(f"estimate {flags}")["steps"] if step["needed"]]


def test_a_hundred_thousand_users():
    expected = {
        "average_rps": 35,
        "peak_rps": 347,
        "orders_per_day": 2000,
        "database_gb_per_year": 3.65,
        "static_gb_per_day": 1000,
        "dynamic_gb_per_day": 60,
        "peak_static_mbps": 926,
    }

    found = as_json("estimate --daily-users 100000")

    assert {name: found[name] for name in expected} == expected
    verdicts = [advice.partition(".")[0] for advice in found["advice"]]
    assert verdicts[:2] == ["A CDN first", "Two instances, for availability only"]
    assert verdicts[-1] == "No sharding"
    assert {step["step"] for step in found["steps"]} == set(range(1, 9))
    assert "2,000 orders × 5 KB × 365" in output("estimate --daily-users 100k")


def test_every_assumption_is_a_flag():
    found = as_json(
        "estimate --daily-users 86400 --pages-per-user 2 --requests-per-page 5 --peak-factor 3 "
        "--buy-percent 50% --order-size 1MB --static-size 500KB --reply-size 1KB "
        "--server-cpus 1 --request-ms 60 --server-mbps 100"
    )

    assert list(found.values())[:9] == [10, 30, 43200, 15768, 86, 0.864, 24, 0.24, 10]


def test_the_advice_follows_the_load():
    assert needed("--daily-users 1000") == ["One server"]
    assert needed("--daily-users 100k --buy-percent 0") == ["A CDN first"]
    assert needed("--daily-users 100k --static-size 50KB")[0].startswith("Two instances")
    assert needed("--daily-users 500k")[1] == "5 instances"
    assert "Sharding" not in needed("--daily-users 10M")
    assert {"Sharding", "PgBouncer and read replicas"} <= set(needed("--daily-users 100M"))


@pytest.mark.parametrize(
    "flags",
    [
        "--daily-users 0",
        "--daily-users -5",
        "--daily-users 1.5",
        "--daily-users 1e15",
        "--peak-factor 0.5",
        "--buy-percent 101",
        "--pages-per-user nan",
        "--request-ms 0",
        "--static-size big",
    ],
)
def test_impossible_assumptions_are_wrong_usage(flags):
    with pytest.raises(UsageError, match=flags.split()[0]):
        output(f"estimate --daily-users 5 {flags}")


def test_latencies_measure_only_this_machine_and_leave_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    latencies = {each["name"]: each for each in as_json("estimate --latency")["latency"]}

    assert latencies["loopback"]["measured"]
    assert not any(latencies[name]["measured"] for name in ("l1_cache", "data_centre", "regions"))
    assert list(tmp_path.iterdir()) == []


def test_a_disk_that_cannot_be_written_gets_the_typical_figure(tmp_path):
    latencies = {each.name: each for each in measure_latencies(tmp_path / "missing")}

    assert (latencies["disk_commit"].measured, latencies["disk_commit"].nanoseconds) == (False, 1e6)


@pytest.mark.parametrize("width", [40, 80])
def test_it_fits_the_terminal_and_loses_no_figure(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))

    text = output("estimate --daily-users 100M")

    assert max(map(len, text.splitlines())) <= width
    assert "2,000,000 orders × 5 KB × 365" in " ".join(text.split())
