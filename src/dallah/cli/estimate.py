import json
import shutil
from pathlib import Path
from typing import Annotated, Any

import typer

from dallah.capacity.errors import UsageError
from dallah.cli.options import AsJson


def _option(metavar: str, text: str) -> object:
    return typer.Option(metavar=metavar, help=text)


def estimate(
    daily_users: Annotated[str | None, _option("N", "Such as 5000 or 100k.")] = None,
    pages_per_user: Annotated[str, _option("X", "Pages that a user opens in a day.")] = "10",
    requests_per_page: Annotated[str, _option("X", "Those that reach the application.")] = "3",
    peak_factor: Annotated[str, _option("X", "The peak, as a multiple of the average.")] = "10",
    buy_percent: Annotated[str, _option("X", "Users in a hundred who order.")] = "2",
    order_size: Annotated[str, _option("SIZE", "An order, in the database.")] = "5KB",
    static_size: Annotated[str, _option("SIZE", "A page's pictures, styles and fonts.")] = "1MB",
    reply_size: Annotated[str, _option("SIZE", "One reply of the application.")] = "20KB",
    server_cpus: Annotated[str, _option("X", "The CPUs of one server.")] = "4",
    request_ms: Annotated[str, _option("X", "CPU time for one request.")] = "5",
    server_mbps: Annotated[str, _option("X", "One server's link, in Mbit/s.")] = "1000",
    latency: Annotated[
        bool, typer.Option("--latency", help="Print common latencies, some measured here.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Turn assumptions into load, storage and bandwidth, and say which steps they call for."""
    from dallah.capacity.estimate.load import Assumptions, Load
    from dallah.capacity.estimate.report import estimate_json, estimate_text
    from dallah.capacity.sizes import parse_count, parse_cpus, parse_size

    if daily_users is None and not latency:
        raise UsageError(
            "Give --daily-users, such as 100000, or --latency for the latencies alone."
        )
    report: dict[str, Any] = {}
    texts, width = [], min(max(shutil.get_terminal_size((100, 24)).columns, 30), 100)
    if daily_users is not None:
        users = parse_count(daily_users, "--daily-users")
        if not 1 <= users <= 10**10:
            raise UsageError("--daily-users must be from 1 to ten billion.")
        load = Load(
            Assumptions(
                users,
                _between(pages_per_user, "--pages-per-user", 0.001, 100_000),
                _between(requests_per_page, "--requests-per-page", 0.001, 10_000),
                _between(peak_factor, "--peak-factor", 1, 86_400, suffix="x"),
                _between(buy_percent, "--buy-percent", 0, 100, suffix="%"),
                parse_size(order_size, "--order-size", unit=1000),
                parse_size(static_size, "--static-size", unit=1000),
                parse_size(reply_size, "--reply-size", unit=1000),
                parse_cpus(server_cpus, "--server-cpus"),
                _between(request_ms, "--request-ms", 0.001, 600_000, suffix="ms"),
                _between(server_mbps, "--server-mbps", 0.1, 10_000_000),
            )
        )
        report |= estimate_json(load)
        texts.append(estimate_text(load, width))
    if latency:
        from dallah.capacity.estimate.latencies import latencies_text, measure_latencies

        latencies = measure_latencies(Path())
        report["latency"] = [each._asdict() for each in latencies]
        texts.append(latencies_text(latencies, width))
    print(json.dumps(report) if as_json else "\n\n".join(texts))


def _between(text: str, flag: str, least: float, most: int, suffix: str = "") -> float:
    from dallah.capacity.sizes import parse_number

    number = parse_number(text, flag, suffix=suffix)
    if not least <= number <= most:
        raise UsageError(f"{flag} must be from {least} to {most:,}.")
    return number
