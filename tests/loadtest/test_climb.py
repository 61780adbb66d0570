import pytest

from dallah.loadtest.climb import Climb, most_steps
from dallah.loadtest.report import Report
from dallah.loadtest.step import Limit, Step, percentile


def climbed(shop, start=25, most=3200):
    climb = Climb(lambda rate, again: Step(rps=rate, **shop(rate, again)), p99_ms=100)
    climb.run(start, most)
    return climb


def rates(climb):
    return [step.rps for step in climb.steps]


def test_it_doubles_tries_a_failure_again_and_closes_in():
    climb = climbed(lambda rate, _: {"p99_ms": 20 if rate <= 270 else 900})

    assert rates(climb) == [25, 50, 100, 200, 400, 400, 300, 250]
    assert (climb.held.rps, climb.failed.rps, climb.limit) == (250, 400, Limit.LATENCY)


def test_one_bad_step_is_not_the_limit_and_the_steps_keep_their_bound():
    climb = climbed(lambda rate, again: {"p99_ms": 20 if again else 900}, most=130)

    assert rates(climb) == [25, 25, 50, 50, 100, 100, 130, 130]
    assert (climb.held.rps, climb.limit) == (130, Limit.MAX_RATE)
    assert len(climb.steps) + 2 == most_steps(25, 130)


@pytest.mark.parametrize(
    ("shown", "held", "limit"), [(1, 25, Limit.INTERRUPTED), (4, 50, Limit.LATENCY)]
)
def test_ctrl_c_loses_no_step_that_was_shown(shown, held, limit):
    def show(_):
        if len(climb.steps) == shown:
            raise KeyboardInterrupt

    climb = Climb(lambda rate, _: Step(rps=rate, p99_ms=20 if rate < 100 else 900), 100, show)
    with pytest.raises(KeyboardInterrupt):
        climb.run(25, 3200)

    assert (climb.held.rps, climb.limit) == (held, limit)


def test_a_shop_that_holds_nothing():
    climb = climbed(lambda *_: {"errors": {"500": 3}})

    assert (rates(climb), climb.held) == ([25, 25], None)
    assert Report("http://shop", climb, is_here=False).paragraphs() == [
        "No rate was held with p99 under 100 ms and no errors. At 25 requests/s, requests failed "
        "(3 × 500); the shop's log should say why.",
        "To learn what gave way, run `dallah doctor` on the server during that step.",
    ]


@pytest.mark.parametrize(
    ("seen", "limit"),
    [
        ({"p99_ms": 100, "generator_cpu": 1}, None),
        ({"p99_ms": 101}, Limit.LATENCY),
        ({"p99_ms": 900, "generator_late_ms": 60}, Limit.LATENCY),
        ({"p99_ms": 150, "generator_late_ms": 120}, Limit.GENERATOR),
        ({"p99_ms": 900, "generator_cpu": 0.95}, Limit.GENERATOR),
        ({"errors": {"no reply": 1}}, Limit.ERRORS),
        ({"p99_ms": 900, "shed": 1}, Limit.SHEDDING),
        ({"shed": 1, "rate_limited": 1}, Limit.RATE_LIMITS),
    ],
)
def test_what_gave_way(seen, limit):
    assert Step(rps=10, **seen).gave_way(100) == limit


def test_percentiles_are_by_nearest_rank():
    assert [percentile(range(200, 0, -1), percent) for percent in (50, 99, 100)] == [100, 198, 200]


def test_the_doctors_findings_are_shown_as_text():
    climb = climbed(lambda *_: {"p99_ms": 900})
    finding = {"title": "The CPU is full", "evidence": "\x1b[2J used 100%.", "advice": "Add one."}

    said = Report("http://shop", climb, True, doctor={"findings": [finding]}).paragraphs()

    assert said[1] == r"The doctor: The CPU is full. \x1b[2J used 100%. Add one."
