"""Formats plain text in aligned columns."""

import textwrap
from collections.abc import Collection, Sequence


def columns(rows: Sequence[Sequence[str]], *, right: Collection[int] = ()) -> list[str]:
    """Return the rows as indented lines. The columns whose indexes are in `right` align right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  "
        + "  ".join(
            cell.rjust(widths[at]) if at in right else cell.ljust(widths[at])
            for at, cell in enumerate(row)
        ).rstrip()
        for row in rows
    ]


def wrapped(text: str, width: int, indent: int = 0) -> list[str]:
    margin = " " * indent
    return textwrap.wrap(
        text, width, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False
    )


def fitted_columns(
    rows: Sequence[Sequence[str]], width: int, *, right: Collection[int] = ()
) -> list[str]:
    """Return `columns`, or if they are too wide, each row as a line with its last cell below."""
    lines = columns(rows, right=right)
    if max(map(len, lines)) <= width:
        return lines
    return [
        line
        for name, *values, note in rows
        for line in wrapped(f"{name}: {' '.join(values)}", width, 2) + wrapped(note, width, 6)
    ]
