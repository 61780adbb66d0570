"""Calling an address that the operator has set. It may be private, and is often a secret."""

import httpx

SECONDS = 10


class CallFailed(OSError):
    """Its text never holds the address."""


def call(method: str, url: str, body: object = None) -> None:
    headers = {"User-Agent": "Dallah"}
    try:
        with httpx.stream(
            method, url, json=body, headers=headers, timeout=SECONDS, follow_redirects=body is None
        ) as reply:
            if not reply.is_success:
                raise CallFailed(f"The address answered with status {reply.status_code}.")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise CallFailed(f"The address did not answer ({type(error).__name__}).") from None
