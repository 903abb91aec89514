"""The one error that is the caller's to fix."""


class InputError(ValueError):
    """A file or a call cannot be used. The message names the cause and is shown as it is."""


class RunError(Exception):
    """A process of a training run died."""
