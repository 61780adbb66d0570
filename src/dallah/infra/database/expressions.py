"""Expressions that keep a planner from reading a whole table."""

from typing import Any

from django.db.models import Exists, Func


class ExistsForEach(Exists):
    """Asked row by row. PostgreSQL would otherwise answer it for the whole inner table at once,
    even when only one page of rows is wanted. An OFFSET rules that out."""

    template = "EXISTS(%(subquery)s OFFSET 0)"


class Unindexed(Func):
    """A column whose index SQLite must not use. With no statistics, it takes any for selective."""

    template = "%(expressions)s"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="+%(expressions)s", **context)
