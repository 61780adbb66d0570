import json
import os
import secrets
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from dallah.cli.bootstrap import open_shop
from dallah.cli.options import AsJson


def export(
    file: Annotated[Path, typer.Argument(help="Ends in .csv or .xlsx.", readable=False)],
    arabic: Annotated[bool, typer.Option("--arabic", help="Head the columns in Arabic.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the catalog to a file that `import` reads back."""
    from dallah.infra.settings import SetupError

    kind = file.suffix.lower().removeprefix(".")
    if kind not in ("csv", "xlsx"):
        raise SetupError(f"Cannot tell the format of {file}; end its name in .csv or .xlsx.")
    open_shop(create="never")
    from dallah.shop.accounts import log
    from dallah.shop.accounts.log_actions import Action
    from dallah.shop.import_export.export import Export

    catalog = Export("ar" if arabic else "en")
    try:
        _write_whole(file, catalog.chunks(kind))
    except OSError as error:
        raise SetupError(f"Cannot write {file} ({error.strerror}); check the path.") from None
    log.record(Action.PRODUCTS_EXPORTED, actor=log.COMMAND_LINE)
    if as_json:
        counts = {"products": catalog.products, "variants": catalog.variants}
        print(json.dumps({"file": str(file), **counts}))
    else:
        print(f"Wrote {file}. Products: {catalog.products}. Variants: {catalog.variants}.")


def _write_whole(file: Path, chunks: Iterable[bytes]) -> None:
    """Write atomically, so that an earlier export stays until the new one is complete."""
    draft = file.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as opened:
            opened.writelines(chunks)
            opened.flush()
            os.fsync(opened.fileno())
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
