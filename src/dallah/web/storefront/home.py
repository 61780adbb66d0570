from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from dallah.shop.catalog.browse import Filters, matching, show
from dallah.shop.catalog.page_keys import LISTINGS
from dallah.web.storefront.frame import Frame


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    frame = Frame(request)
    products = matching(Filters()).order_by("-pk")
    featured = list(products.filter(featured=True)[:8])
    shown = show([*featured, *products.filter(featured=False)[: 4 if featured else 12]])
    response = frame.render(
        "home.html",
        rate=frame.rate,
        featured=[each for each in shown if each.product.featured],
        newest=[each for each in shown if not each.product.featured],
    )
    pictures = [frame.store.banner, *(category.picture for category in frame.tree.children())]
    return frame.public(response, shown, [LISTINGS, *(each.page_key for each in pictures if each)])
