"""Django's settings, which put the parts together. The operator's are in `infra.settings`."""

from datetime import timedelta
from pathlib import Path

import django_stubs_ext

from dallah.infra.crypto.secret_key import secret_key
from dallah.infra.database.config import databases
from dallah.infra.filesystem.data_folder import make_data_folder
from dallah.infra.settings import settings
from dallah.web.middleware.log_filter import not_yet_logged, route_for_path

django_stubs_ext.monkeypatch()  # lets annotations subscript Django's classes

_package = Path(__file__).parent.parent
_data = make_data_folder()

SECRET_KEY = secret_key()
DEBUG = False
# No link that leaves the shop is built from the Host header, and cached pages are kept by host.
ALLOWED_HOSTS = ["*"]
ROOT_URLCONF = "dallah.web.urls"
APPEND_SLASH = False

INSTALLED_APPS = [
    "dallah.web.storefront",
    "dallah.web.backoffice",
    "dallah.web.submissions",
    "dallah.shop.accounts",
    "dallah.shop.bulk_edits",
    "dallah.shop.campaigns",
    "dallah.shop.cart",
    "dallah.shop.cash",
    "dallah.shop.catalog",
    "dallah.shop.customers",
    "dallah.shop.design",
    "dallah.shop.exports",
    "dallah.shop.feeds",
    "dallah.shop.invoices",
    "dallah.shop.messaging",
    "dallah.shop.order_batches",
    "dallah.shop.orders",
    "dallah.shop.payments",
    "dallah.shop.pages",
    "dallah.shop.pictures",
    "dallah.shop.pixels",
    "dallah.shop.pricing",
    "dallah.shop.provider_tests",
    "dallah.shop.recovery",
    "dallah.shop.reminders",
    "dallah.shop.reports",
    "dallah.shop.reviews",
    "dallah.shop.search",
    "dallah.shop.shipments",
    "dallah.shop.store",
    "dallah.shop.transfer",
    "dallah.shop.webhooks",
    "dallah.infra.backups",
    "dallah.infra.events",
    "dallah.infra.outbox",
    "dallah.infra.pagecache",
    "dallah.infra.mail",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]

MIDDLEWARE = [
    "dallah.web.wsgi.observability.NameRoute",
    "dallah.web.middleware.alerts.count_errors",
    "dallah.web.overload.shedding.shed_overload",
    "dallah.web.overload.render_queue.queue_renders",
    "dallah.web.middleware.defaults.safe_headers",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "dallah.web.middleware.defaults.language",
    "dallah.web.middleware.database.time_limits",
    "dallah.web.middleware.database.pages_from_replicas",
    "dallah.web.error_handlers.ExpectedFailures",
    "dallah.web.submissions.middleware.submit_once",
    "dallah.web.middleware.sessions.Sessions",
    "dallah.web.middleware.sessions.Csrf",
    "dallah.web.middleware.sessions.Authentication",
    "dallah.web.middleware.sessions.Messages",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "APP_DIRS": True,
        "OPTIONS": {"environment": "dallah.web.rendering.environment.environment"},
    },
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    },
]

DATABASES = databases()
DATABASE_ROUTERS = ["dallah.infra.database.replicas.Router"] if settings().replica_urls else []
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TASKS = {
    "default": {
        "BACKEND": "dallah.infra.outbox.backend.OutboxBackend",
        "QUEUES": [
            "default",
            "compute",
            "downloads",
            "webhooks",
            "long",
            "zatca",
            "carriers",
            "tracking",
            "messages",
            "codes",
        ],
    }
}
# A shop has data if a table whose name starts with one of these has a row.
TABLES_OF_A_USED_SHOP = ("accounts_user", "catalog_", "customers_", "orders_", "pages_", "store_")
# A backup checks its secret key against the values that this function returns.
ENCRYPTED_VALUES = "dallah.shop.recovery.sealed_values.encrypted_values"
HISTORY_READER = "dallah.shop.history.reading"
E_INVOICE_TROUBLES = "dallah.shop.invoices.zatca.status.troubles"
RUNS_ON_HOLD = "dallah.shop.recovery.held_jobs.runs_on_hold"
SCHEDULED_JOBS = {
    "dallah.shop.webhooks.jobs.prune_deliveries": timedelta(hours=6),
    "dallah.infra.outbox.jobs.prune_jobs": timedelta(hours=6),
    "dallah.infra.pagecache.jobs.prune_purge_log": timedelta(hours=1),
    "dallah.infra.mail.jobs.prune_mail_files": timedelta(hours=6),
    "dallah.shop.accounts.jobs.prune_log": timedelta(days=1),
    "dallah.shop.accounts.jobs.prune_sessions": timedelta(hours=6),
    "dallah.shop.payments.checking.poll_payments": timedelta(minutes=1),
    "dallah.shop.payments.notices.prune_notices": timedelta(days=1),
    "dallah.shop.unpaid.expiry.expire_unpaid_orders": timedelta(minutes=1),
    "dallah.shop.cash.jobs.chase_cash_orders": timedelta(minutes=10),
    "dallah.shop.checkout.holds.forget_addresses": timedelta(minutes=10),
    "dallah.shop.invoices.zatca.jobs.send_to_zatca": timedelta(minutes=10),
    "dallah.shop.shipments.jobs.poll_shipments": timedelta(minutes=1),
    "dallah.shop.follow_up.jobs.send_reminders": timedelta(minutes=2),
    "dallah.shop.follow_up.jobs.prune_reminders": timedelta(days=1),
    "dallah.shop.reports.jobs.sum_orders": timedelta(seconds=30),
    "dallah.shop.cart.jobs.prune_carts": timedelta(hours=6),
    "dallah.shop.catalog.jobs.mend_listing_data": timedelta(days=1),
    "dallah.shop.catalog.jobs.reprice_products": timedelta(minutes=1),
    "dallah.shop.customers.jobs.prune_customer_sessions": timedelta(hours=6),
    "dallah.shop.messaging.approvals.sync_all_templates": timedelta(hours=1),
    "dallah.shop.messaging.sending.prune_messages": timedelta(hours=1),
    "dallah.shop.search.jobs.prune_search": timedelta(days=1),
    "dallah.shop.pictures.deletion.prune_pictures": timedelta(hours=6),
    "dallah.shop.import_export.jobs.prune_imports": timedelta(hours=1),
    "dallah.infra.backups.jobs.back_up_if_due": timedelta(minutes=15),
}
if settings().database_url:
    SCHEDULED_JOBS["dallah.shop.tables.jobs.make_coming_months"] = timedelta(hours=6)
if settings().search_url:
    SCHEDULED_JOBS["dallah.shop.search.meilisearch.jobs.feed_meilisearch"] = timedelta(seconds=30)

AUTH_USER_MODEL = "accounts.User"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "dallah.shop.accounts.password_strength.NotCommon"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_REDIRECT_URL = "/admin/"
CSRF_TRUSTED_ORIGINS = [settings().public_url] if settings().public_url else []
CSRF_COOKIE_PATH = "/admin/"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "dallah.web.backoffice.errors.csrf_failure"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 11_000  # a product's form with its most variants and attributes
DATA_UPLOAD_MAX_NUMBER_FILES = 30

LANGUAGE_CODE = "ar"
LANGUAGES = [("ar", "العربية"), ("en", "English")]
LANGUAGE_COOKIE_NAME = "admin_language"  # the storefront's language is in its addresses
LOCALE_PATHS = sorted(
    path for pattern in ("*/locale", "*/*/locale") for path in _package.glob(pattern)
)
TIME_ZONE = "UTC"
USE_TZ = True

STATIC_URL = f"{settings().cdn_url}/static/"
STATIC_ROOT = _data / "run" / "static"
STATICFILES_DIRS = [each for each in [_data / "theme" / "static"] if each.is_dir()]
STORAGES = {
    "default": {
        "BACKEND": "dallah.infra.storage.create_storage",
        "OPTIONS": {"location": _data / "files"},
    },
    "staticfiles": {"BACKEND": "whitenoise.storage.CompressedManifestStaticFilesStorage"},
}
WHITENOISE_KEEP_ONLY_HASHED_FILES = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "dallah.infra.telemetry.logs.TextLines"},
        "json": {"()": "dallah.infra.telemetry.logs.JsonLines"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": settings().log_format}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # Django's own handlers would mail errors from inside requests, and report every 404.
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security": {"level": "CRITICAL"},  # a traceback for each scanner's bad header
        "django.request": {"filters": [not_yet_logged, route_for_path]},
        "dallah.activity": {"level": "INFO" if settings().log_format == "json" else "WARNING"},
    },
}
