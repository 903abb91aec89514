"""A training run's progress on standard error: a bar on a terminal, a line a minute in a log."""

import time

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from htrseg.training.observer import Observer

_SECONDS_BETWEEN_LINES = 60


class ShownTraining(Observer):
    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._bar = Progress(
            "{task.description}",
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            console=self._console,
            auto_refresh=False,  # a drawing thread would not survive the loaders' fork
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("")
        self._bar.start()
        self._shown = time.monotonic()

    def say(self, message: str) -> None:
        self._console.out(message, highlight=False)

    def progress(self, activity: str, share: float) -> None:
        self._bar.update(self._task, description=activity, completed=100 * share)
        if time.monotonic() - self._shown > (_SECONDS_BETWEEN_LINES if self._bar.disable else 0.2):
            self._shown = time.monotonic()
            if self._bar.disable:
                self.say(f"{activity}: {share:.0%}")
            self._bar.refresh()

    def close(self) -> None:
        self._bar.stop()
