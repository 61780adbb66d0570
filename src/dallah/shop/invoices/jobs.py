from django_tasks import task

from dallah.shop.invoices.models import Invoice
from dallah.shop.invoices.pdf import keep_pdf


@task(queue_name="compute")
def make_invoice_pdf(order_id: str, position: int) -> None:
    keep_pdf(Invoice.objects.get(order_id=order_id, position=position))
