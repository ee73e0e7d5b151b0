"""IPython's `%` and `!` syntax, for the magics that analysts and models write by habit."""


class UsageError(SyntaxError):
    """A magic that does not exist here, or that was given the wrong arguments."""

    # So that a traceback gives the bare name.
    __module__ = "builtins"
