"""The condition that an order has no account."""

from typing import Any

from django.db.models import Func, Q
from django.db.models.lookups import IsNull


class _Unindexed(Func):
    template = "%(expressions)s"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="+%(expressions)s", **context)


# SQLite takes any index for selective, and through this column's would read every guest's orders.
AS_GUEST = Q(IsNull(_Unindexed("customer_id"), True))
