"""How a use case says no."""


class Refusal(Exception):
    """A request that changed nothing.

    `code` is stable, for programs. The message names the cause and the fix, in the active
    language. `field` names the input at fault, if one is.
    """

    code = "refused"

    def __init__(self, message: str, *, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class BadInput(Refusal):
    """The input is wrong whatever the state of the shop."""

    code = "invalid_input"


class Conflict(Refusal):
    """The input is well formed, but the shop's present state rules it out."""

    code = "conflict"
