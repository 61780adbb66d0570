"""Serving pictures. A name is a hash of the content, so browsers may keep it for ever."""

from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe


@require_safe
def picture(request: HttpRequest, name: str) -> HttpResponse:
    try:
        with default_storage.open(f"media/{name}") as file:
            response = HttpResponse(file.read(), content_type="image/webp")
    except FileNotFoundError:
        return HttpResponse(status=404)
    response["Cache-Control"] = "public, max-age=31536000, immutable"
    return response
