"""Does once, before the fork, what the web processes and the worker would each do at first use.

They then share the result, and spend no CPU on it while the first visitors are waiting.
"""

import sys
from importlib import import_module

from django.apps import apps
from django.conf import settings
from django.core import signals
from django.template.loader import get_template
from django.urls import get_resolver
from django.utils import translation
from django.utils.module_loading import import_string

from dallah.infra.settings import SetupError
from dallah.shop.checkout.buyer import is_mailable
from dallah.shop.geography.countries import countries
from dallah.shop.geography.phones import format_phone, parse_phone
from dallah.shop.money import format_money
from dallah.shop.orders.notifications import ENTRY_POINTS
from dallah.shop.payments.gateways import GATEWAYS
from dallah.web.rendering.environment import templates
from dallah.web.rendering.theme import check_theme

_MODULES = (
    # Commands import these late. Every shop that serves soon needs them: for a sign-in, for any
    # form of the back office, and for a misspelt search.
    "argon2",
    "cryptography.fernet",
    "rapidfuzz.distance",
    "dallah.infra.alerts.heartbeat",
    "dallah.infra.pagecache.purge_log",
    "dallah.shop.orders.jobs",
    "dallah.web.overload.probe",
    "dallah.web.wsgi.application",
)
# With all that they include. A test walks from the home page to an order, and finds none missing.
_STOREFRONT_TEMPLATES = """
    base parts layout_parts icons menu order_notice footer marks promises
    home sections/welcome sections/promises sections/categories sections/products
    listing product review_parts offer_parts stock_alert_form
    cart cart_contents cart_drawer addons checkout address_fields business_fields
    order order_base order_parts order_short_address order_pay order_actions
""".split()  # noqa: SIM905
_BACK_OFFICE_TEMPLATES = ("backoffice/base.html", "backoffice/list.html")


def preload() -> None:
    _load_code()
    _load_data()
    _compile_templates()


def _load_code() -> None:
    # django-ninja takes one signal from `django.test`, which would load `unittest` and 3 MB more.
    # The same signal is in `django.core.signals`.
    sys.modules.setdefault("django.test.signals", signals)
    for name in _MODULES:
        import_module(name)
    for path in (*settings.MIDDLEWARE, *settings.SCHEDULED_JOBS):
        import_string(path)
    # These two fill caches in every model and every route, so after a fork they would unshare the
    # memory that holds them.
    for model in apps.get_models():
        model._meta.get_fields()
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            get_resolver().reverse_dict  # noqa: B018


def _load_data() -> None:
    GATEWAYS.declared  # noqa: B018 (reads the packages' metadata, and imports no gateway)
    if "mail" not in ENTRY_POINTS:
        raise SetupError(
            "Dallah's entry points are not installed, so no buyer would be mailed; "
            "install the package again with pip."
        )
    with translation.override(settings.LANGUAGE_CODE):
        format_money(1, "SAR")  # loads the language's data, which takes 4 MB
    # These load the numbering plans, and compile patterns that take as long as ten orders.
    format_phone(parse_phone("0501234567", countries()["SA"]))
    is_mailable("buyer@example.com")


def _compile_templates() -> None:
    with translation.override(settings.LANGUAGE_CODE):
        for warning in check_theme(templates()):
            print(warning, file=sys.stderr)
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            for name in _STOREFRONT_TEMPLATES:
                templates().get_template(f"storefront/{name}.html")
            for name in ("order.html", "order.txt"):  # for the worker
                templates().get_template(f"mail/{name}")
    for name in _BACK_OFFICE_TEMPLATES:
        get_template(name, using="django")
