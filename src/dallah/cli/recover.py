from typing import Annotated

import typer

from dallah.cli.bootstrap import open_shop


def recover(
    email: Annotated[
        str | None, typer.Argument(help="The owner's email; needed if there are several.")
    ] = None,
) -> None:
    """Print a link at which a locked-out owner sets a new password."""
    open_shop(create="never")
    from dallah.infra.network.public_url import public_url
    from dallah.shop.accounts.first_owner import LINK_LIFE
    from dallah.shop.accounts.recovery import start_recovery

    owner, path = start_recovery(email)
    minutes = LINK_LIFE.seconds // 60
    print(f"Open this within {minutes} minutes to set a new password for {owner.email}.")
    print("It works once, turns two-step sign-in off and signs the account out everywhere.")
    print(public_url() + path)
