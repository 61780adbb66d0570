from dallah.shop.demo.stock_demo import stock_demo
from dallah.shop.invoices.models import Invoice


def test_the_demos_tax_invoices_are_numbered_in_date_order(shop):
    stock_demo()

    invoices = list(Invoice.objects.order_by("issued_at"))

    assert len(invoices) > 100
    assert [each.number for each in invoices] == list(range(1, len(invoices) + 1))
    assert all(each.snapshot["is_tax_invoice"] for each in invoices)
