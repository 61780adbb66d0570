"""Turns an expected failure into a one-line message and an exit status."""

import json
import sys

from dallah.capacity.errors import UsageError
from dallah.capacity.invocation import as_typed

FOUND_OR_REFUSED = 1
WRONG_USAGE = 2


def report_error(error: Exception, *, as_json: bool) -> int:
    """Print the error and return the exit status. An unexpected exception is raised again."""
    if isinstance(error, UsageError):
        status, code, message = WRONG_USAGE, "bad_usage", as_typed(str(error))
    else:
        status, code, message = _of_the_shop(error)
    print(message, file=sys.stderr)
    if as_json:
        print(json.dumps({"error": {"code": code, "message": message}}, ensure_ascii=False))
    return status


def _of_the_shop(error: Exception) -> tuple[int, str, str]:
    from django.db import DatabaseError, OperationalError

    from dallah.infra.database.lost import damaged_database, is_damage
    from dallah.infra.errors import OperationRefused
    from dallah.infra.filesystem.permissions import denied_file, explain_denial
    from dallah.infra.settings import SetupError
    from dallah.shop.refusal import Refusal

    if isinstance(error, DatabaseError) and is_damage(error.__cause__):
        error = damaged_database(error)
    if isinstance(error, SetupError):
        return WRONG_USAGE, "bad_setup", str(error)
    if isinstance(error, Refusal | OperationRefused):
        return FOUND_OR_REFUSED, error.code, str(error)
    if isinstance(error, OperationalError):
        reason = str(error).splitlines()[0]
        message = f"The database failed ({reason}); fix that and run the command again."
        return FOUND_OR_REFUSED, "database_unavailable", message
    if path := denied_file(error):
        return WRONG_USAGE, "bad_setup", explain_denial(path)
    raise error
