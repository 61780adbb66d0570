"""Loads the enabled endpoints with hand-written SQL, because every order needs them."""

from dallah.infra.database.rows import Columns
from dallah.shop.webhooks.models import Endpoint

_ENDPOINT = Columns(Endpoint, "endpoint")
HAS_ENABLED_ENDPOINTS = "EXISTS (SELECT 1 FROM webhooks_endpoint WHERE enabled)"


def enabled_endpoints() -> list[Endpoint]:
    return _ENDPOINT.where("enabled")
