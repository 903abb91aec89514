"""Maps a task over items, here or in worker processes, so that one bad item costs one item.

Each worker has a pipe of its own and holds one item at a time. So it is known which item a dead
worker had, and the others go on, whereas one death breaks a whole `ProcessPoolExecutor`.
"""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar, cast

from htrseg.batch.machine import one_thread
from htrseg.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

Task = Callable[[str], Callable[[Item], Result]]
"""Given a device, loads what it needs and returns the work for one item. It can be pickled."""

FALSE_STARTS_PER_WORKER = 2


@dataclass(frozen=True)
class Failed:
    cause: str


def cause_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def attempt(work: Callable[[Item], Result], item: Item) -> Result | Failed:
    try:
        return work(item)
    except Exception as error:
        return Failed(cause_of(error))


def map_items(
    task: Task[Item, Result], items: Sequence[Item], workers: Sequence[str]
) -> Generator[tuple[Item, Result | Failed], None, None]:
    """Each item with its outcome, as they finish. `workers` has one device for each worker.

    A task that cannot start would fail every item, so that ends the run.
    """
    workers = workers[: len(items)]
    with one_thread():
        if len(workers) == 1:
            work = task(workers[0])
            yield from ((item, attempt(work, item)) for item in items)
        else:
            yield from _map_in_processes(task, items, workers)


class _Worker:
    def __init__(self, task: Task[Any, Any], device: str) -> None:
        # A forked process would inherit locked threads and CUDA state.
        context = multiprocessing.get_context("spawn")
        self.device = device
        self.holds: int | None = None
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(task, device, theirs), daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> int | None:
        """Workers write nothing, so there is nothing for them to finish."""
        self.process.kill()
        self.process.join()
        self.pipe.close()
        return self.process.exitcode


def map_in_order(
    task: Task[Item, Result], items: Sequence[Item], workers: Sequence[str]
) -> Generator[tuple[Item, Result | Failed], None, None]:
    """As `map_items`, for distinct items, in their own order whichever worker finishes first."""
    waiting, early = deque(items), {}
    with closing(map_items(task, items, workers)) as outcomes:
        for item, outcome in outcomes:
            early[item] = outcome
            while waiting and waiting[0] in early:
                yield waiting[0], early.pop(waiting.popleft())


def _map_in_processes(
    task: Task[Item, Result], items: Sequence[Item], devices: Sequence[str]
) -> Generator[tuple[Item, Result | Failed], None, None]:
    waiting = deque(range(len(items)))
    workers: dict[Connection, _Worker] = {}
    false_starts = 0

    def hire(device: str) -> None:
        worker = _Worker(task, device)
        workers[worker.pipe] = worker

    try:
        for device in devices:
            hire(device)
        while waiting or any(worker.holds is not None for worker in workers.values()):
            for pipe in cast(list[Connection], wait(workers)):
                worker = workers[pipe]
                held, worker.holds = worker.holds, None
                try:
                    outcome = pipe.recv()
                except (EOFError, OSError):
                    outcome = Failed(f"its worker died ({_fate(workers.pop(pipe).stop())})")
                    false_starts += held is None
                    if false_starts > FALSE_STARTS_PER_WORKER * len(devices):
                        raise InputError(_CANNOT_START) from None
                    if waiting:
                        hire(worker.device)
                else:
                    false_starts = 0
                    if held is None and isinstance(outcome, Failed):
                        raise InputError(outcome.cause)
                    if waiting:
                        with suppress(OSError):  # It has just died, which the next round sees.
                            pipe.send(items[waiting[0]])
                            worker.holds = waiting.popleft()
                    else:
                        workers.pop(pipe).stop()
                if held is not None:
                    yield items[held], outcome
    finally:
        for worker in workers.values():
            worker.stop()


_CANNOT_START = (
    "the workers die as they start; try --workers 1. "
    'In a script, make the call under `if __name__ == "__main__":`'
)


def _fate(exit_code: int | None) -> str:
    if exit_code is not None and exit_code < 0:
        return f"signal {-exit_code}: {signal.strsignal(-exit_code)}"
    return f"exit status {exit_code}"


def _serve(task: Task[Any, Any], device: str, pipe: Connection) -> None:
    """Says that it is ready, or why not, then answers item by item until the pipe closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to handle.
    with one_thread(), suppress(EOFError, OSError):
        work = attempt(task, device)
        pipe.send(work if isinstance(work, Failed) else None)
        while not isinstance(work, Failed):
            pipe.send(attempt(work, pipe.recv()))
