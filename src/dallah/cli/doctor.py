import json
import os
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dallah.capacity.errors import UsageError
from dallah.cli.options import AsJson

if TYPE_CHECKING:
    from dallah.capacity.doctor.summary import Summary


def doctor(
    pid: Annotated[
        int | None, typer.Option(metavar="N", help="Examine this process and its children.")
    ] = None,
    seconds: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", show_default="5", help="How long to sample: 5, 30m, 12h, up to 7d."
        ),
    ] = None,
    database: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            show_default="with --pid, the process's own",
            help="Also examine this PostgreSQL, read-only; or none.",
        ),
    ] = None,
    inspect: Annotated[
        bool,
        typer.Option("--inspect", help="With --pid, find the line in Node through its inspector."),
    ] = False,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the samples, in at most 8 MiB.")
    ] = None,
    replay: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Diagnose a recording, and advise on vCPUs."),
    ] = None,
    compare: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Say what has changed since this recording.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report with charts.")
    ] = None,
    language: Annotated[
        str, typer.Option("--language", "--lang", metavar="en|ar", help="The findings' language.")
    ] = "en",
    as_json: AsJson = False,
    # Hidden, but the usage line shows its metavar all the same.
    stray: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="[--help]")] = None,
) -> None:
    """Find what slows this machine or a process, and the cheapest fix. Exits 1 on a finding."""
    from dallah.capacity.wording import LANGUAGES

    _refuse_stray(stray, pid)
    if language not in LANGUAGES:
        raise UsageError("--language takes en or ar.")
    if inspect and pid is None:
        raise UsageError("--inspect opens a port in a Node process; say which, with --pid.")
    if html:
        _check_report(html, [record, replay, compare])
    before = compare and _replayed(compare, "--compare")  # so that a bad file is refused at once
    if replay is None:
        summary = _live(seconds, pid, database, record, inspect=inspect)
    elif (pid, seconds, database, record) == (None,) * 4:
        summary = _replayed(replay, "--replay")
    else:
        raise UsageError(
            "--replay samples nothing; leave out --pid, --seconds, --database and --record."
        )
    if before:
        from dallah.capacity.doctor import comparison

        summary = replace(summary, comparison=comparison.compare(before, summary))
    if html:
        from dallah.capacity.doctor.page import report_page
        from dallah.capacity.report.files import replace_file

        replace_file(html, report_page(summary, language).encode())
    _print(summary, language, as_json=as_json)
    if html and not as_json:
        print(f"Wrote {html}", file=sys.stderr)
    raise typer.Exit(1 if summary.seen else 2 if summary.is_too_short else 0)


def _refuse_stray(stray: list[str] | None, pid: int | None) -> None:
    if stray and pid is not None and all(each.isdecimal() for each in stray):
        raise UsageError(
            "--pid takes one process, and includes its children; give the server's main process, "
            "which `pgrep -o` picks."
        )
    if stray:  # Typer's own error would quote it, and it may be a URL with a password
        raise UsageError("doctor takes only options; put --pid or --database before that value.")


def _check_report(html: Path, recordings: list[Path | None]) -> None:
    from dallah.capacity.report.files import check_writable

    if os.path.realpath(html) in [os.path.realpath(each) for each in recordings if each]:
        raise UsageError("--html would overwrite the recording; give it another name.")
    check_writable(html)


def _live(
    time: str | None, pid: int | None, database: str | None, record: Path | None, *, inspect: bool
) -> "Summary":
    from dallah.capacity.doctor.examine import examine, parse_seconds
    from dallah.capacity.health.doctor_findings import add_shop_findings

    seconds = None if time is None else parse_seconds(time)
    if sys.stderr.isatty():
        longer = "" if seconds else " for 5 s, or up to 30 s while memory rises"
        print(f"Sampling{longer}. Ctrl-C stops early, and still reports.", file=sys.stderr)
    return add_shop_findings(examine(seconds, pid, database, record, inspect=inspect))


def _replayed(path: Path, option: str) -> "Summary":
    from dallah.capacity.doctor.recording.reader import read_recording
    from dallah.capacity.doctor.summary import summarise

    return summarise(*read_recording(path, option), recorded=True)


def _print(summary: "Summary", language: str, *, as_json: bool) -> None:
    if as_json:
        text = json.dumps(summary.as_json(language), ensure_ascii=False)
    else:
        from dallah.capacity.doctor.terminal import Terminal

        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        text = Terminal(language, shutil.get_terminal_size().columns, colour=colour).show(summary)
    try:
        _write(text, as_json=as_json)
    except OSError as error:
        # What is still buffered would fail again when Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has had enough
            raise UsageError(
                f"Cannot print the report ({error.strerror}); send the output elsewhere."
            ) from None


def _write(text: str, *, as_json: bool) -> None:
    """A terminal that is not UTF-8 must not lose the result of a long run."""
    for each in () if as_json else (text, text.replace("–", "-").replace("…", "...")):
        with suppress(UnicodeEncodeError):
            print(each, flush=True)
            return
    sys.stdout.buffer.write(f"{text}\n".encode(errors="backslashreplace"))
    sys.stdout.flush()
