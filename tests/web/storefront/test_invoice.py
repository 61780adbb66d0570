from tests.support import build
from tests.support.html import Page
from tests.support.invoicing import paid_order


def test_only_the_orders_own_link_gives_its_invoice(visitor):
    build.product(sku="BN")
    mine, other = paid_order(("BN", 1)), paid_order(("BN", 1))
    link = f"{mine.path}/invoices/1.pdf"

    assert Page(visitor.get(mine.path)).all("a", href=link)
    reply = visitor.get(link)
    assert (reply.content[:5], reply.headers["Cache-Control"]) == (b"%PDF-", "private, no-store")
    for wrong in (link.replace(mine.secret, other.secret), f"{other.path}/invoices/1.pdf"):
        assert visitor.get(wrong).status_code == 404
