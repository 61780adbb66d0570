from dallah.shop.accounts.tokens import create_token
from dallah.shop.fulfilment.undo import refund_order
from dallah.shop.invoices.credits import CreditRequest
from tests.support import build, pdf
from tests.support.invoicing import paid_order


def test_the_invoice_is_there_right_after_payment_and_not_before(visitor):
    build.product(sku="BN")
    address = f"/api/v1/staff/orders/{build.order(('BN', 1)).id}"
    assert visitor.get(f"{address}/invoice.pdf").status_code == 401
    visitor.headers["Authorization"] = f"Bearer {create_token('test', 'owner', None)}"
    assert visitor.patch(
        "/api/v1/staff/settings", json={"vat_number": "310122393500003"}
    ).is_success

    before = visitor.get(f"{address}/invoice.pdf")
    visitor.post(f"{address}/mark-paid")
    after = visitor.get(f"{address}/invoice.pdf")

    assert (before.status_code, before.json()["code"]) == (404, "not_found")
    assert before.headers["Content-Type"] == "application/problem+json"
    assert after.headers["Content-Type"] == "application/pdf"
    assert after.headers["Cache-Control"] == "private, no-store"
    assert pdf.qr_fields(after.content)[0][4] == "145.00"


def test_credit_notes_are_listed_with_their_addresses(visitor):
    build.product(sku="BN")
    order = paid_order(("BN", 1))
    refund_order(order.id, CreditRequest("تالف", amount=1150), actor="")
    visitor.headers["Authorization"] = f"Bearer {create_token('test', 'fulfilment', None)}"
    address = f"/api/v1/staff/orders/{order.id}"

    items = visitor.get(f"{address}/invoices").json()["items"]

    assert [(each["kind"], each["total"], each["url"]) for each in items] == [
        ("invoice", "145.00", f"{address}/invoice.pdf"),
        ("credit_note", "11.50", f"{address}/credit-notes/2.pdf"),
    ]
    assert pdf.shows(visitor.get(items[1]["url"]).content, "Credit Note")
    for number in (1, 3, 10**30):
        assert visitor.get(f"{address}/credit-notes/{number}.pdf").status_code == 404
