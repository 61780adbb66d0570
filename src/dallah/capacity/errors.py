class UsageError(Exception):
    """The command cannot run as asked. The message is one sentence: cause, then fix."""
