"""Shops and orders that have invoices."""

from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.store.editing import editing_store
from tests.support import build

SELLER = {
    "seller_name": "مؤسسة الاختبار",
    "seller_address": "شارع الاختبار 2، الرياض",
    "vat_number": "310122393500003",
}


def set_store(**fields):
    with editing_store() as store:
        for name, value in fields.items():
            setattr(store, name, value)


def paid_order(*lines, at=None, **fields):
    return mark_paid(build.order(*lines, **fields).id, actor="test", at=at)
