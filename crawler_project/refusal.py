"""The error that ends a command with one line and no traceback."""


class Refusal(Exception):
    """A command will not start, or cannot go on. The message names the cause and the fix."""

    exit_status = 1


class WrongArguments(Refusal):
    exit_status = 2
