"""Looking at a request's subject before and after it."""

from collections.abc import Mapping

from django.db.models import Model

from dallah.shop.accounts.log import Change, Subject
from dallah.shop.catalog.models import Product
from dallah.shop.orders.models import Order
from dallah.shop.store.models import Store
from dallah.web.change_log.facts import (
    Facts,
    differences,
    last_stock_move,
    order_facts,
    product_facts,
)
from dallah.web.change_log.subjects import row_of, subject_of


class Watch:
    def __init__(self, parameters: Mapping[str, object], store: Store) -> None:
        self._currency = store.currency
        self._row = row_of(parameters)
        self._move = last_stock_move() if isinstance(self._row, Product) else 0
        self._before = self._facts(self._row)

    def outcome(self, created: Mapping[str, object]) -> tuple[Subject | None, list[Change]]:
        """`created` are the parameters of what the request made, if it had no subject."""
        if self._row is None:
            row = row_of(created)
        else:
            row = type(self._row)._default_manager.filter(pk=self._row.pk).first()
            if row is None:  # deleted
                return subject_of(self._row, linked=False), []
        if row is None:
            return None, []
        changes = differences(self._before, self._facts(row), self._move)
        return subject_of(row, linked=True), list(changes)

    def _facts(self, row: Model | None) -> Facts:
        if isinstance(row, Order):
            return order_facts(row)
        return product_facts(row, self._currency) if isinstance(row, Product) else {}
