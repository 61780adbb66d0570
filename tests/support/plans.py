"""What PostgreSQL plans for the statements that some code really sends."""

import json
import re

from django.db import connection


def plans_of(action):
    """As JSON text, one for each SELECT of an order's tables."""
    sent = []

    def note(execute, sql, parameters, many, context):
        if sql.lstrip().startswith("SELECT") and re.search(
            r"orders_(order|credit)|payments_(pay|ref|att)|invoices_invoice", sql
        ):
            sent.append((sql, parameters))
        return execute(sql, parameters, many, context)

    with connection.execute_wrapper(note):
        action()
    plans = []
    with connection.cursor() as cursor:
        for sql, parameters in sent:
            cursor.execute(f"EXPLAIN (FORMAT JSON) {sql}", parameters)
            plans.append(json.dumps(cursor.fetchone()[0]))
    return plans


def tables_read(action):
    return {
        name for plan in plans_of(action) for name in re.findall(r'"Relation Name": "(\w+)"', plan)
    }


def shards_read(action):
    """How many, for each statement."""
    return [sum(map(int, re.findall(r'"Task Count": (\d+)', plan))) for plan in plans_of(action)]
