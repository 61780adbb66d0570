"""The repeated parts of the product form, whose fields are named `KIND-NUMBER-FIELD`.

Not formsets: the page adds rows to what was submitted before it binds them.
"""

from itertools import takewhile

from django.http import QueryDict


def row_prefixes(data: QueryDict, kind: str, most: int) -> list[str]:
    """The rows that were submitted. Each has an `id` field, which may be empty."""
    prefixes = (f"{kind}-{number}" for number in range(most))
    return list(takewhile(lambda prefix: f"{prefix}-id" in data, prefixes))
