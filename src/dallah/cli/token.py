import json
from enum import StrEnum
from typing import Annotated

import typer

from dallah.cli.bootstrap import open_shop
from dallah.cli.options import AsJson

app = typer.Typer(help="Tokens for the staff API.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="What the token is for, such as `warehouse`.")]


class RoleName(StrEnum):
    """A copy of the shop's roles, since `--help` must work without Django."""

    OWNER = "owner"
    MANAGER = "manager"
    FULFILMENT = "fulfilment"


@app.command()
def create(
    name: Name,
    role: Annotated[RoleName, typer.Option(help="What it may do.")] = RoleName.OWNER,
    expires: Annotated[
        int | None, typer.Option(metavar="DAYS", min=1, max=36500, help="How long it works.")
    ] = None,
) -> None:
    """Print a new token. It is stored hashed, so it cannot be shown again."""
    open_shop()
    from dallah.shop.accounts import log
    from dallah.shop.accounts.roles import Role
    from dallah.shop.accounts.tokens import create_token

    with log.acting_as(log.COMMAND_LINE):
        print(create_token(name, Role(role.value), expires))


@app.command("list")
def list_tokens(
    as_json: AsJson = False,
) -> None:
    """Show each token's name, role and dates."""
    open_shop(create="never")
    from dallah.shop.accounts.models import ApiToken

    tokens = list(
        ApiToken.objects.order_by("name").values("name", "role", "created_at", "expires_at")
    )
    if as_json:
        print(json.dumps({"tokens": tokens}, ensure_ascii=False, default=lambda at: at.isoformat()))
        return
    for each in tokens:
        ends = f"expires {each['expires_at']:%Y-%m-%d}" if each["expires_at"] else "never expires"
        print(f"{each['name']}\t{each['role']}\tcreated {each['created_at']:%Y-%m-%d}\t{ends}")
    if not tokens:
        print("There are no tokens. Make one with `dallah token create NAME`.")


@app.command()
def revoke(name: Name) -> None:
    """Stop a token from working, at once."""
    open_shop(create="never")
    from dallah.shop.accounts import log
    from dallah.shop.accounts.tokens import revoke_token

    with log.acting_as(log.COMMAND_LINE):
        revoke_token(name)
    print(f"Revoked {name}.")
