"""What keeps apart the shops that share a server of another kind."""

from django.utils.crypto import salted_hmac


def shop_mark(purpose: str) -> str:
    """Twelve characters that follow from the secret key. They are part of stored names."""
    return salted_hmac(purpose, "", algorithm="sha256").hexdigest()[:12]
