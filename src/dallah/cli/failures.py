"""Turning an expected failure into one sentence and an exit status."""

import json
import sys

from django.db import OperationalError

from dallah.infra.settings import SetupError
from dallah.shop.refusal import Refusal

FOUND_OR_REFUSED = 1
WRONG_USAGE = 2


def report(error: Exception, *, as_json: bool) -> int:
    """Print what went wrong and return the exit status. A bug keeps its traceback."""
    if isinstance(error, SetupError):
        status, code, message = WRONG_USAGE, "bad_setup", str(error)
    elif isinstance(error, Refusal):
        status, code, message = FOUND_OR_REFUSED, error.code, str(error)
    elif isinstance(error, OperationalError):
        reason = str(error).splitlines()[0]
        status, code = FOUND_OR_REFUSED, "database_unavailable"
        message = f"The database failed ({reason}); mend that and run the command again."
    else:
        raise error
    print(message, file=sys.stderr)
    if as_json:
        print(json.dumps({"error": {"code": code, "message": message}}, ensure_ascii=False))
    return status
