"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from datetime import timedelta

import rich.console
import rich.progress

from htrseg.batch.options import Progress
from htrseg.cli.console import say

SECONDS_BETWEEN_LINES = 10
_WORTH_A_RATE = 5  # seconds


class ShownProgress(Progress):
    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None

    def begin(self, pages: int) -> None:
        self._pages, self._done = pages, 0
        self._started = self._last_line = time.monotonic()
        if sys.stderr.isatty():
            self._bar = rich.progress.Progress(
                rich.progress.BarColumn(),
                "{task.description}",
                console=rich.console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._task = self._bar.add_task(f"0/{pages:,} pages", total=pages)
            self._bar.start()

    def advance(self) -> None:
        self._done += 1
        now = time.monotonic()
        rate = self._done / max(now - self._started, 1e-3)
        left = timedelta(seconds=round((self._pages - self._done) / rate))
        status = f"{self._done:,}/{self._pages:,} pages, {rate:.2f} a second, {left} left"
        if self._done == self._pages > 1 and now - self._started > _WORTH_A_RATE:
            self.tell(status)
        elif self._bar:
            self._bar.update(self._task, completed=self._done, description=status)
        elif now - self._last_line >= SECONDS_BETWEEN_LINES:
            self._last_line = now
            say(status)

    def tell(self, message: str) -> None:
        if self._bar:
            self._bar.console.out(message, highlight=False)
        else:
            say(message)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
