"""The error that a user can mend."""


class WorldError(ValueError):
    """A world cannot be built as asked. The message is one line: the cause, then the fix."""
