"""Does before the port opens what the first shoppers would otherwise wait for.

A restart at the peak meets a full load at once, and then the first page of each kind takes fifty
times as long as the second.
"""

import io
import logging
import sys

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest
from django.db import connections
from django.urls import get_resolver, resolve
from django.utils import translation

from dallah.infra.database.time_limits import REQUEST, limited
from dallah.infra.settings import SetupError
from dallah.shop.catalog.browse import published_products
from dallah.shop.geography.phones import format_phone
from dallah.shop.money import format_money
from dallah.shop.orders.notifications import ENTRY_POINTS
from dallah.shop.paths import local
from dallah.shop.payments.gateways import GATEWAYS
from dallah.shop.search.warming import warm_search
from dallah.web.rendering.environment import templates
from dallah.web.rendering.theme import check_theme

log = logging.getLogger(__name__)

# With all that they include. A test walks from the home page to an order, and finds none missing.
_BUSIEST = """
    base parts layout_parts icons menu order_notice footer marks promises
    home sections/welcome sections/promises sections/categories sections/products
    listing product review_parts offer_parts stock_alert_form
    cart cart_contents cart_drawer addons checkout address_fields business_fields
    order order_base order_parts order_short_address order_pay order_actions
""".split()  # noqa: SIM905


def warm_up() -> None:
    """Load code and templates. It runs before the fork, so that the web processes share them."""
    get_resolver().url_patterns  # noqa: B018 (imports the views)
    GATEWAYS.declared  # noqa: B018 (reads the packages' metadata, and imports no gateway)
    if "mail" not in ENTRY_POINTS:
        raise SetupError(
            "Dallah's entry points are not installed, so no buyer would be mailed; "
            "install the package again with pip."
        )
    with translation.override(settings.LANGUAGE_CODE):
        format_money(1, "SAR")  # loads the language's data, which takes 4 MB
        for warning in check_theme(templates()):
            print(warning, file=sys.stderr)
    format_phone("+966501234567")  # loads the numbering plans
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            for name in _BUSIEST:
                templates().get_template(f"storefront/{name}.html")
            for name in ("order.html", "order.txt"):  # for the worker
                templates().get_template(f"mail/{name}")


def render_first_pages() -> None:
    """Run the busiest views once in this web process, and throw their pages away."""
    try:
        with limited(REQUEST):
            warm_search()
            slugs = published_products().order_by("-pk").values_list("slug", flat=True)[:1]
            paths = ["/", "/products", "/cart", *(f"/products/{slug}" for slug in slugs)]
            for language, _name in settings.LANGUAGES:
                with translation.override(language):
                    for path in paths:
                        _render(local(path))
    except Exception:  # the shop must still start, not least so that its owner can mend the cause
        log.warning("Could not prepare the first pages.", exc_info=True)
    finally:
        connections.close_all()  # this thread serves no request


def _render(path: str) -> None:
    environ = {"REQUEST_METHOD": "GET", "HTTP_HOST": "localhost", "wsgi.input": io.BytesIO()}
    environ |= {"PATH_INFO": path.encode().decode("latin-1"), "wsgi.url_scheme": "http"}
    view, arguments, named = resolve(path)
    view(WSGIRequest(environ), *arguments, **named)
