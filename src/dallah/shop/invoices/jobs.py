from django_tasks import task

from dallah.shop.invoices.models import Invoice
from dallah.shop.invoices.pdf import pdf_of


@task(queue_name="compute")
def make_invoice_pdf(order_id: str, position: int) -> None:
    pdf_of(Invoice.objects.get(order_id=order_id, position=position))
