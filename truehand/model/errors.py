"""Errors whose text is written for the user."""


class TruehandError(Exception):
    """Something a user can mend: the message names the cause, the suggestion says what to try."""

    reason = "error"
    """The `reason` of the step or run that it ends."""

    def __init__(self, message: str, suggestion: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.suggestion = suggestion


class BadInput(TruehandError):
    """A wrong argument, configuration or data file."""

    reason = "bad_input"


class DisplayUnavailable(TruehandError):
    """The screen cannot be seen or driven: no server, a lost connection, a lock screen or black frames."""

    reason = "display_unavailable"


class InputRefused(TruehandError):
    """An input adapter declined a gesture before pressing anything."""


class Misdirected(InputRefused):
    """The gesture would have gone to another window than the one it was meant for."""
