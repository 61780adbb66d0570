"""Removes a query's literals and comments, which may hold customers' data and passwords."""

import re
from collections.abc import Iterator

LONGEST = 400
READS_OR_WRITES = ("select", "insert", "update", "delete", "with", "merge", "call")

_NAME = r"[^\W\d][\w$]*"
# An unclosed quote runs to the end, since PostgreSQL keeps only the start of a long query.
_TOKEN = re.compile(
    rf"""
      (?P<space>\s+|--[^\n\r]*)
    | (?P<comment>/\*)
    | (?P<string>(?:[eEbBxXnN]|[uU]&)?'(?:[^'\\]|''|\\[^'])*+(?P<closed>')?)
    | (?P<dollars>\$(?:[A-Za-z_\x80-\U0010ffff][\w\x80-\U0010ffff]*)?\$)
    | (?P<value>\$\d+|\.?\d(?:[eE][+-]\d|[\w.])*|(?i:true|false)(?![\w$]))
    | (?P<name>{_NAME}|"{_NAME}"(?!"))
    | (?P<odd_name>"(?:[^"]|"")*+"?)
    | ::|[<>!]=|<>|.
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMANDS = frozenset(
    "abort alter analyze begin checkpoint close cluster commit concurrently copy create "  # noqa: SIM905
    "database deallocate declare discard do drop end execute explain fetch full grant index "
    "listen lock materialized notify prepare refresh reindex release reset revoke role rollback "
    "savepoint set show start table transaction truncate unique user vacuum view".split()
)


def without_literals(query: str) -> str:
    """Replace each literal with `?`.

    For a command such as ALTER ROLE, keep only the first keywords.
    """
    text = re.sub(" +", " ", "".join(_pieces(query))).strip()
    text = re.sub(r"(?i)^begin[\w ]*; ?(?=\w)", "", text)
    if reads_or_writes(text):
        first, _, rest = text.partition(";")
        first = re.sub(r"\?(?: ?, ?\?)+(?=\))", "?", first)  # so lists of any length look alike
        return f"{first}; …" if rest else first
    kept = []
    for word in text.rstrip("; ").split():
        if word.lower() not in _COMMANDS:
            kept.append("…")
            break
        kept.append(word)
    return " ".join(kept)


def reads_or_writes(text: str) -> bool:
    first = re.match(r"[( ]*(\w+)", text)
    return first is not None and first[1].lower() in READS_OR_WRITES


def shortened(text: str) -> str:
    """Cut out the middle of a long query, so that an ORM's column list does not hide the WHERE."""
    if len(text) <= LONGEST:
        return text
    return f"{text[: LONGEST // 4]} … {text[-LONGEST * 3 // 4 + 3 :]}"


def _pieces(query: str) -> Iterator[str]:
    at = 0
    while token := _TOKEN.match(query, at):
        at = token.end()
        if token["comment"]:
            at = _after_comment(query, at)
        elif token["dollars"]:
            end = query.find(token[0], at)
            at = len(query) if end < 0 else end + len(token[0])
        elif token["string"] and not token["closed"]:
            # Whether \' ends a string depends on the session's settings, so nothing after is safe.
            yield "? …"
            return
        if token["space"] or token["comment"]:
            yield " "
        elif token["string"] or token["dollars"] or token["value"] or token["odd_name"]:
            yield "?"
        else:
            yield token[0]


def _after_comment(query: str, at: int) -> int:
    depth = 1
    for mark in re.compile(r"/\*|\*/").finditer(query, at):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return len(query)
