"""The errors that Crowdcore raises on purpose."""


class InputError(ValueError):
    """The data or a setting cannot be used. The message names the cause and the remedy, in the user's words."""


class NeedsTwoClasses(InputError):
    """A method or policy that is defined for two classes was given another number."""

    def __init__(self, what: str, n_classes: int, remedy: str) -> None:
        super().__init__(f"{what} needs two classes, and this data has {n_classes}. {remedy}")


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""
