"""What can go wrong. Thin evidence is a verdict, not an error."""


class AcceptanceError(Exception):
    """The base of every error that this package raises on purpose."""

    exit_code = 4


class InputError(AcceptanceError, ValueError):
    """Bad input or usage. The message says where, what, and what to do."""

    exit_code = 2


class OverwritesInput(InputError):
    """An output was to be written over one of the run's inputs."""


class InternalError(AcceptanceError):
    """A fault of the tool itself, such as a bound that is not a number."""
