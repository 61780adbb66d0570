from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from dallah.shop.catalog.briefs import briefs_of
from dallah.shop.catalog.page_keys import LISTINGS
from dallah.shop.catalog.shelves import front_ids
from dallah.web.storefront.frame import Frame


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    frame = Frame(request)
    featured, newest = map(briefs_of, front_ids())
    response = frame.render("home.html", featured=featured, newest=newest)
    pictures = [frame.store.banner, *(category.picture for category in frame.tree.children())]
    keys = [LISTINGS, *(each.page_key for each in pictures if each)]
    return frame.public(response, [*featured, *newest], keys)
