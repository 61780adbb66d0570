"""Secrets that the shop must be able to read again, such as a gateway's key.

They are encrypted with a key derived from the secret key, so a copy of the database alone
gives none of them away.
"""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def seal(secret: str) -> str:
    return _fernet().encrypt(secret.encode()).decode() if secret else ""


def unseal(sealed: str) -> str:
    """Empty if there is none, or if the secret key has changed and it must be entered again."""
    try:
        return _fernet().decrypt(sealed).decode() if sealed else ""
    except InvalidToken:
        return ""


def _fernet() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("sealing", "", algorithm="sha256").digest()))
