"""Failures that are the user's to fix. Every interface shows their message, with no traceback."""


class PathlensError(Exception):
    """Raised for input that pathlens cannot use. The message names the cause and says what to do.

    Examples
    --------
    >>> from pathlens.core import PathlensError, TripFilter
    >>> try:
    ...     TripFilter(hours=(7, 25))
    ... except PathlensError as error:
    ...     print(error)
    Hours run from 0 to 24, as in 7-10 or 22-6.
    """


class InputError(PathlensError, ValueError):
    """A file, table or parameter cannot be used as it is."""


class AmbiguousInputError(InputError):
    """The input can be read in several ways. `option` is the `ReadOptions` field to set."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class LimitError(InputError):
    """The input is past one of the limits in `limits.py`."""


class WorkspaceError(PathlensError):
    """The workspace cannot be opened or written."""


class MissingTimingError(InputError):
    """Counts need a recording's `what`, "rate" or "start", and its file does not say."""

    def __init__(self, message: str, what: str = "rate") -> None:
        super().__init__(message)
        self.what = what
