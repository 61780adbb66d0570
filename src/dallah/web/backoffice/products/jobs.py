from django.http import HttpRequest, QueryDict
from django_tasks import task

from dallah.shop.bulk_edits.editing import set_bulk_selection
from dallah.web.backoffice.products.selection import Selection


@task()
def select_bulk_products(edit_id: int, query: str, currency: str) -> None:
    """Find the products of a large bulk edit. `query` has the product list's filters."""
    request = HttpRequest()
    request.GET = QueryDict(query)
    selection = Selection(request)
    # A category or a brand that has been deleted meanwhile has no products.
    set_bulk_selection(edit_id, [] if selection.is_widened else selection.product_ids(), currency)
