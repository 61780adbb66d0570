"""Meilisearch, which is configured by its environment."""

from dallah.cluster.parts.values import Address, word


def meilisearch_environment(listen: Address, *, key: str, memory_mb: int) -> dict[str, str]:
    return {
        "MEILI_HTTP_ADDR": str(listen),
        "MEILI_MASTER_KEY": word(key),
        "MEILI_ENV": "production",
        "MEILI_NO_ANALYTICS": "true",
        "MEILI_MAX_INDEXING_MEMORY": f"{memory_mb} MiB",
    }


def meilisearch_settings(server: Address, key: str) -> dict[str, str]:
    return {"DALLAH_SEARCH_URL": f"http://:{word(key)}@{server}"}
