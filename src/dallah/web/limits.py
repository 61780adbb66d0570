"""How often, and how much, one client may ask.

Mobile carriers put many shoppers behind one address, so the allowances by address are wide.
"""

from django.http import HttpRequest

from dallah.infra.rate_limit import RateLimit, address_key

SEARCHES = RateLimit("search", 300, seconds=60)  # those that miss the page cache
CART_CHANGES = RateLimit("cart", 600, seconds=60)
CHECKOUTS = RateLimit("checkout", 120, seconds=60)
SIGN_INS_BY_ADDRESS = RateLimit("sign-in-address", 30, seconds=300)
SIGN_INS_BY_ACCOUNT_AND_ADDRESS = RateLimit("sign-in-pair", 8, seconds=900)
# Wider than the pair's, so that guessing from one address cannot lock the owner out.
SIGN_INS_BY_ACCOUNT = RateLimit("sign-in-account", 60, seconds=3600)

MAX_BODY = 64 * 1024
MAX_BACK_OFFICE_BODY = 64 * 1024 * 1024  # several pictures at once
MAX_TARGET = 4096  # bytes of path and query


def client_of(request: HttpRequest) -> str:
    """Who is asking. Behind a trusted proxy, `web.proxies` has already put that here."""
    return address_key(request.META.get("REMOTE_ADDR", ""))
