"""Valkey, or Redis, as a cache that may lose anything at any time."""

from dallah.cluster.parts.values import Address, word
from dallah.cluster.rendering import render


def valkey_files(listen: Address, *, password: str, memory_mb: int) -> dict[str, str]:
    return render("valkey", {"listen": listen, "password": word(password), "memory_mb": memory_mb})


def valkey_settings(server: Address, password: str) -> dict[str, str]:
    return {"DALLAH_CACHE_URL": f"valkey://:{word(password)}@{server}/0"}
