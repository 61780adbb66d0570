import json
from typing import Annotated

import typer

from dallah.cli.opening import open_shop

MOST_SHOWN = 50


def check(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Audit the data: stock against its ledger, totals against lines, payments, order numbers."""
    open_shop()
    from dallah.shop.audit import find_problems
    from dallah.shop.catalog.models import StockItem
    from dallah.shop.orders.models import Order

    problems = list(find_problems())
    checked = {"orders": Order.objects.count(), "stock_items": StockItem.objects.count()}
    if as_json:
        found = [problem._asdict() for problem in problems]
        report = {"ok": not problems, "problems": found, "checked": checked}
        print(json.dumps(report, ensure_ascii=False))
    else:
        for problem in problems[:MOST_SHOWN]:
            print(problem.message)
        if len(problems) > MOST_SHOWN:
            print(f"…and {len(problems) - MOST_SHOWN} more; --json lists them all.")
        print(
            f"Orders checked: {checked['orders']}. Stock counts checked: {checked['stock_items']}. "
            + (f"Problems: {len(problems)}." if problems else "Nothing is wrong.")
        )
    raise typer.Exit(1 if problems else 0)
