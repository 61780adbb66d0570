"""The operator's settings: `DALLAH_*` environment variables, also read from `.env`."""

import os
from difflib import get_close_matches
from functools import cache
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated
from urllib.parse import SplitResult, urlsplit

from dotenv import dotenv_values
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

PREFIX = "DALLAH_"


class SetupError(Exception):
    """Something only the operator can mend. The message is one sentence: cause, then fix."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
    )

    data: Path = Path("dallah-data")
    secret_key: str = Field(default="", repr=False)
    public_url: str = ""
    database_url: str = Field(default="", repr=False)
    smtp_url: str = Field(default="", repr=False)
    mail_from: str = ""
    trusted_proxies: Annotated[tuple[IPv4Network | IPv6Network, ...], NoDecode] = ()
    rate_limits: bool = True
    allow_private_addresses: bool = False
    moyasar_url: str = "https://api.moyasar.com"
    stripe_url: str = "https://api.stripe.com"
    page_cache_mb: int = Field(default=32, ge=1, le=65536)

    @field_validator("data")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return Path(os.path.expanduser(folder)).absolute()  # noqa: PTH111 (Path's raises on ~typo)

    @field_validator("public_url", "moyasar_url", "stripe_url")
    @classmethod
    def _origin_only(cls, url: str) -> str:
        if not url:
            return url
        parts = _split(url, "http", "https")
        if not parts.hostname or parts.username or parts.path.strip("/") or parts.query:
            raise ValueError
        host = parts.netloc.encode("idna").decode().lower()
        return f"{parts.scheme}://{host}".removesuffix(":443" if parts.scheme == "https" else ":80")

    @field_validator("moyasar_url", "stripe_url")
    @classmethod
    def _fit_for_keys(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme != "https" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
            raise ValueError
        return url

    @field_validator("database_url")
    @classmethod
    def _postgresql(cls, url: str) -> str:
        if url and not _split(url, "postgresql", "postgres").path.strip("/"):
            raise ValueError
        return url

    @field_validator("smtp_url")
    @classmethod
    def _smtp(cls, url: str) -> str:
        if url:
            parts = _split(url, "smtp", "smtps")
            if not parts.hostname or parts.query not in ("", "tls=off"):
                raise ValueError
        return url

    @field_validator("mail_from")
    @classmethod
    def _address(cls, address: str) -> str:
        local, _, domain = address.partition("@")
        if address and (not local or not domain or set(address) & set(" <>,\r\n")):
            raise ValueError
        return address

    @field_validator("trusted_proxies", mode="before")
    @classmethod
    def _networks(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        return tuple(ip_network(part, strict=False) for part in value.replace(",", " ").split())


# What each setting must be. Errors never repeat the value, which may hold a password.
_EXPECTED = {
    "public_url": "an address with no path, like https://shop.example.com",
    "database_url": "like postgresql://user:password@host:5432/name, or unset for SQLite",
    "smtp_url": "like smtp://user:password@host:587 or smtps://user:password@host:465",
    "mail_from": "a bare address, like orders@example.com",
    "trusted_proxies": "addresses or networks with commas between, like 127.0.0.1,10.0.0.0/8",
    "rate_limits": "on or off",
    "allow_private_addresses": "on or off",
    "moyasar_url": "an https address with no path, or an http one on this machine",
    "stripe_url": "an https address with no path, or an http one on this machine",
    "page_cache_mb": "a whole number of megabytes from 1 to 65536",
}


def _split(url: str, *schemes: str) -> SplitResult:
    parts = urlsplit(url.strip())
    if parts.scheme not in schemes or parts.port == 0:  # reading the port also checks it
        raise ValueError
    return parts


@cache
def settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
        raise SetupError(f"{PREFIX}{name.upper()} must be {_EXPECTED[name]}.") from None
    except (UnicodeDecodeError, OSError):
        raise SetupError("Cannot read .env: save it as UTF-8, readable by this user.") from None


def unknown_settings() -> list[str]:
    """One warning for each `DALLAH_*` name that nothing reads, which is usually a typo."""
    known = [PREFIX + name.upper() for name in Settings.model_fields]
    given = {name.upper() for name in (*os.environ, *dotenv_values(".env", encoding="utf-8-sig"))}
    warnings = []
    for name in sorted(given.difference(known)):
        if name.startswith(PREFIX):
            close = get_close_matches(name, known, n=1, cutoff=0.85)
            hint = f"; did you mean {close[0]}?" if close else "."
            warnings.append(f"{name} is not a setting and has no effect{hint}")
    return warnings
