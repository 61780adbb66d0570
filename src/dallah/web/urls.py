from django.urls import include, path, re_path

from dallah.web import error_handlers
from dallah.web.api.routes import api
from dallah.web.endpoints import (
    carrier_webhooks,
    channel_webhooks,
    feeds,
    gateway_webhooks,
    health,
    media,
    shared_static_files,
)
from dallah.web.rendering import look_stylesheets
from dallah.web.storefront import urls as storefront

# Django tries them in order, so the busiest come first.
urlpatterns = [
    re_path(r"^media/(?P<name>[0-9a-f]{24}\.webp)$", media.picture),
    *storefront.urlpatterns,
    path("health", health.health),
    path("ready", health.ready),
    path("metrics", health.metrics),
    re_path(r"^media/(?P<name>[0-9a-f]{24}\.jpg)$", media.picture),
    path("feeds/<slug:vendor>.xml", feeds.feed),
    re_path(r"^static/(?P<name>[\w/.-]+\.[0-9a-f]{12}\.\w+)$", shared_static_files.static_file),
    re_path(r"^theme/(?P<digits>[0-9a-f]{6})\.css$", look_stylesheets.colour_stylesheet),
    re_path(
        r"^theme/(?P<look>[a-z]+)-(?P<font>[a-z]+)"
        r"-(?P<main>[0-9a-f]{6})(?:-(?P<second>[0-9a-f]{6}))?\.css$",
        look_stylesheets.look_stylesheet,
    ),
    path("payments/webhooks/<slug:code>", gateway_webhooks.receive),
    path("carriers/webhooks/<slug:code>", carrier_webhooks.receive),
    path("messages/webhooks/<slug:code>", channel_webhooks.receive),
    path("api/v1/", api.urls),
    path("", include("dallah.web.backoffice.urls")),
]

handler400 = error_handlers.bad_request
handler403 = error_handlers.forbidden
handler404 = error_handlers.not_found
handler500 = error_handlers.server_error
