"""Formats an estimate as JSON, or as text that shows its arithmetic."""

from dataclasses import asdict
from typing import Any

from dallah.capacity.columns import fitted_columns, wrapped
from dallah.capacity.estimate.load import BUSIEST, FULLEST_LINK, Load, rounded
from dallah.capacity.estimate.steps import EstimatedStep, figure, steps_for
from dallah.capacity.invocation import as_typed
from dallah.capacity.sizes import counted, format_number, format_traffic

FIGURES = (
    "average_rps",
    "peak_rps",
    "orders_per_day",
    "database_gb_per_year",
    "static_gb_per_day",
    "dynamic_gb_per_day",
    "peak_static_mbps",
    "peak_dynamic_mbps",
    "server_rps",
)


def estimate_json(load: Load) -> dict[str, Any]:
    steps = steps_for(load)
    return {
        **{name: rounded(getattr(load, name)) for name in FIGURES},
        "advice": [f"{_verdict(step)}. {step.why}" for step in steps],
        "steps": [step._asdict() for step in steps],
        "assumptions": asdict(load.assumed),
    }


def estimate_text(load: Load, width: int) -> str:
    steps = steps_for(load)
    lines = [f"For {counted(load.assumed.daily_users, 'user')} a day"]
    rows = [(name, figure(value), unit, how) for name, value, unit, how in _arithmetic(load)]
    lines += fitted_columns(rows, width, right=[1])
    for title, needed in (("Needed, in this order", True), ("Not needed", False)):
        if chosen := [step for step in steps if step.needed == needed]:
            lines += ["", title]
        for step in chosen:
            lines += wrapped(f"{step.name} (step {step.step})", width, 2)
            lines += wrapped(step.why, width, 6)
    closing = as_typed(
        "Before any step, fix the index or the query (`dallah doctor`), then try a bigger server."
    )
    return "\n".join([*lines, "", *wrapped(closing, width)])


def _verdict(step: EstimatedStep) -> str:
    if step.needed:
        return step.name
    name = step.name.removeprefix("A ")
    return f"No {name if name.startswith(('CDN', 'P')) else name[0].lower() + name[1:]}"


def _arithmetic(load: Load) -> list[tuple[str, float, str, str]]:
    given = load.assumed
    users, peak = f"{given.daily_users:,} users", f"{given.peak_factor:g}"
    pages = f"{figure(load.pages_per_day)} pages"
    requests = f"{figure(load.requests_per_day)} requests"
    order, static, reply = map(
        format_traffic, (given.order_bytes, given.static_bytes, given.reply_bytes)
    )
    orders, static_gb = figure(load.orders_per_day), figure(load.static_gb_per_day)
    cpus = f"{counted(given.server_cpus, 'CPU')} × {BUSIEST:.0%} busy"
    link = f"{format_number(given.server_mbps)} Mbit/s × {FULLEST_LINK:.0%} full"
    return [
        ("Pages", load.pages_per_day, "a day", f"{users} × {given.pages_per_user:g}"),
        ("Requests", load.requests_per_day, "a day", f"{pages} × {given.requests_per_page:g}"),
        ("Average", load.average_rps, "requests/s", f"{requests} ÷ 86,400 s"),
        ("Peak", load.peak_rps, "requests/s", f"{format_number(load.average_rps)} × {peak}"),
        ("Orders", load.orders_per_day, "a day", f"{users} × {given.buy_percent:g}%"),
        ("Database", load.database_gb_per_year, "GB a year", f"{orders} orders × {order} × 365"),
        ("Static", load.static_gb_per_day, "GB a day", f"{pages} × {static}"),
        ("Dynamic", load.dynamic_gb_per_day, "GB a day", f"{requests} × {reply}"),
        ("Static peak", load.peak_static_mbps, "Mbit/s", f"{static_gb} GB × 8 ÷ 86,400 s × {peak}"),
        (
            "One server",
            load.server_rps,
            "requests/s",
            f"{cpus} ÷ {given.request_ms:g} ms, uncached",
        ),
        ("Its link", load.usable_mbps, "Mbit/s", link),
    ]
