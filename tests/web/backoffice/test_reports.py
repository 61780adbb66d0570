import csv
from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from dallah.shop.fulfilment.undo import refund_order
from dallah.shop.invoices.credits import CreditRequest
from tests.support import build, pdf
from tests.support.html import Page
from tests.support.invoicing import SELLER, paid_order, set_store


def test_one_total_on_the_page_in_the_mail_on_the_invoice_and_in_the_report(owner, sent_mail):
    set_store(**SELLER)
    build.product(sku="A", price=750)
    build.product(sku="B", price=700)

    order = paid_order(("A", 1), ("B", 1), language="en")
    build.run_jobs()

    both = "Total SAR 39.50 Includes VAT (15%) SAR 5.15"
    assert both in Page(owner.get(order.path)).text
    mails = [each for each in sent_mail() if each["To"] == order.email]
    assert {"39.50" in each.get_body("plain").get_content() for each in mails} == {True}
    invoice = owner.get(f"{order.path}/invoices/1.pdf").content
    assert [pdf.shows(invoice, amount) for amount in ("34.35", "5.15", "39.50")] == [True] * 3
    report = Page(owner.get("/admin/reports/")).text
    assert "VAT 34.35 0.00 34.35 Without VAT 0.00 0.00 0.00 VAT 5.15 0.00 5.15" in report
    assert "Total 39.50 0.00 39.50" in report


def test_the_file_has_the_pages_tables_with_amounts_as_numbers(owner):
    set_store(name="=1+1")
    build.product(sku="BN", price=112500)
    order = paid_order(("BN", 1), at=datetime.fromisoformat("2026-03-01T21:30Z"))
    at = datetime.fromisoformat("2026-03-05T10:00Z")
    refund_order(order.id, CreditRequest("تالف", amount=11500), actor="", at=at)

    reply = owner.get("/admin/reports/?first=2026-03-01&last=2026-03-31&by=day&csv=1")

    rows = [" ".join(row) for row in csv.reader(reply.content.decode("utf-8-sig").splitlines())]
    assert rows[0] == "\u200e=1+1 2026-03-01 2026-03-31 SAR"
    assert "Transfer or cash 1150.00 115.00 1035.00" in rows
    assert rows[-3:] == [
        "2026-03-02 1 1150.00 1150.00 0.00 1000.00 0.00 150.00 150.00 25.00 0.00",
        "2026-03-05 0 0.00 -115.00 115.00 0.00 0.00 0.00 -15.00 -2.50 0.00",
        "Total 1 1150.00 1035.00 115.00 1000.00 0.00 150.00 135.00 22.50 0.00",
    ]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("first=2026-03-02&last=2026-03-01&by=day", "must not be before the first"),
        ("first=2000-01-01&last=2026-03-01&by=day", "up to five years"),
        ("first=%00&last=9999-12-31&by=day&csv=1", "between the years 2000 and 2100"),
        ("first=2026-03-01&last=2026-03-01&by=hour", "Choose from the list"),
    ],
)
def test_a_wrong_period_is_explained(owner, query, message):
    reply = owner.get(f"/admin/reports/?{query}")

    assert (reply.status_code, message in reply.text) == (422, True)


def test_the_dashboards_link_opens_the_report_of_its_chart(owner):
    build.product(sku="A", price=10000)
    for days_ago in (0, 29, 30):
        paid_order(("A", 1), at=timezone.now() - timedelta(days=days_ago))
    home = Page(owner.get("/admin/"))

    (link,) = [a["href"] for a in home.all("a") if a["href"].startswith("/admin/reports/?")]

    assert "Net sales in the last 30 days SAR 250.00" in home.text
    assert "Net sales SAR 250.00" in Page(owner.get(link)).text
