import json
import shutil
import textwrap
from typing import Annotated

import typer

from dallah.cli.bootstrap import open_shop
from dallah.cli.options import AsJson

MOST_SHOWN = 50


def check(
    deploy: Annotated[
        bool, typer.Option("--deploy", help="List what is not ready for real customers instead.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Audit the data: stock against its ledger, filters, totals, payments, cash, numbers."""
    open_shop(create="never")
    ok = _check_deploy(as_json) if deploy else _check_data(as_json)
    raise typer.Exit(0 if ok else 1)


def _check_deploy(as_json: bool) -> bool:
    from dallah.web.deploy_checks.readiness import (
        advisory_findings,
        blocking_findings,
        check_public_url,
    )

    live_problems, live_advice = check_public_url()
    problems, advice = blocking_findings() + live_problems, advisory_findings() + live_advice
    if as_json:
        report = {
            "ok": not problems,
            "problems": [finding._asdict() for finding in problems],
            "advice": [finding._asdict() for finding in advice],
        }
        print(json.dumps(report, ensure_ascii=False))
        return not problems
    width = min(shutil.get_terminal_size().columns, 100)
    for heading, findings in (("Not ready:", problems), ("Advised:", advice)):
        if findings:
            print(heading)
            for finding in findings:
                text = "".join(each if each.isprintable() else " " for each in finding.message)
                lines = textwrap.wrap(
                    text, width - 4, break_long_words=False, break_on_hyphens=False
                )
                print("  - " + "\n    ".join(lines))
            print()
    print(f"To fix before going live: {len(problems)}." if problems else "The shop is ready.")
    return not problems


def _check_data(as_json: bool) -> bool:
    from django.db.models import Sum

    from dallah.infra.alerts.checks import database
    from dallah.infra.outbox.hold import current_hold
    from dallah.shop.catalog.models import StockItem
    from dallah.shop.integrity import Problem, find_problems
    from dallah.shop.money import decimal_string
    from dallah.shop.orders.models import OUTSTANDING, Order
    from dallah.shop.recovery.messages import ON_HOLD, gaps_text
    from dallah.shop.recovery.numbers import ranges_set_aside, skipped_order_ranges
    from dallah.shop.recovery.sealed_values import secret_key_problems
    from dallah.shop.store.models import current_store

    problems = [*secret_key_problems(), *find_problems()]
    if fault := database(was_open=False):
        problems.insert(0, Problem("database_unwritable", fault))
    cash = Order.objects.filter(OUTSTANDING).aggregate(sum=Sum("with_courier", default=0))
    checked = {
        "orders": Order.objects.count(),
        "stock_items": StockItem.objects.count(),
        "cash_with_couriers": decimal_string(int(cash["sum"]), current_store().currency),
    }
    orders, invoices, on_hold = skipped_order_ranges(), ranges_set_aside(), bool(current_hold())
    if as_json:
        found = [problem._asdict() for problem in problems]
        report = {"ok": not problems, "problems": found, "checked": checked}
        report |= {"skipped": {"orders": orders, "invoices": invoices}, "on_hold": on_hold}
        print(json.dumps(report, ensure_ascii=False))
    else:
        for problem in problems[:MOST_SHOWN]:
            print(problem.message)
        if len(problems) > MOST_SHOWN:
            print(f"…and {len(problems) - MOST_SHOWN} more; --json lists them all.")
        if gaps := gaps_text(orders, invoices):
            print(f"After a restore or a promotion: {gaps}")
        if on_hold:
            print(ON_HOLD)
        print(
            f"Orders checked: {checked['orders']}. Stock counts checked: {checked['stock_items']}. "
            f"Cash that couriers hold: {checked['cash_with_couriers']}. "
            + (f"Problems: {len(problems)}." if problems else "Nothing is wrong.")
        )
    return not problems
