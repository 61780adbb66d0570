from django.urls import include, path, re_path

from dallah.web import health, media

urlpatterns = [
    path("health", health.health),
    path("ready", health.ready),
    re_path(r"^media/(?P<name>[0-9a-f]{24}\.webp)$", media.picture),
    path("", include("dallah.web.backoffice.urls")),
]
