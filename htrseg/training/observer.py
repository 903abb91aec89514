"""How a run tells its caller what it is doing."""


class Observer:
    """Silent; subclass it to show something."""

    def say(self, message: str) -> None:
        pass

    def progress(self, activity: str, share: float) -> None:
        pass
