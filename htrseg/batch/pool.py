"""Maps a task over items, here or in worker processes, so that one bad item costs one item.

Each worker has a pipe of its own and holds one item at a time. So it is known which item a dead
or stuck worker had, and the others go on, whereas one death breaks a whole `ProcessPoolExecutor`.
"""

import os
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import wait
from typing import Any

from htrseg.batch.machine import free_memory, one_thread, worker_bytes
from htrseg.batch.worker import Failed, Task, Worker, attempt, cause_of
from htrseg.errors import InputError

__all__ = ["Failed", "Pool", "Task", "attempt", "cause_of", "map_in_order", "map_items"]

FALSE_STARTS_PER_WORKER = 2
LIGHT_PAGES_PER_WORKER = 100
"""Starting a process takes about as long as converting or scoring so many pages."""
UNGUARDED_ITEMS = 1
"""With no other item for a crash to take along, a process of its own would only start later."""

_PATIENCE = "HTRSEG_PAGE_SECONDS"
_TICK = 0.5


def page_seconds() -> float:
    """After so long on one item, a worker counts as stuck."""
    asked = os.environ.get(_PATIENCE) or "900"
    with suppress(ValueError):
        if float(asked) > 0:
            return float(asked)
    raise InputError(f"{_PATIENCE} must be a number above 0, not {asked!r}")


def map_items[Item, Result](
    task: Task[Item, Result],
    items: Sequence[Item],
    workers: Sequence[str],
    *,
    extra_bytes: Callable[[Item], int] = lambda _: 0,
) -> Generator[tuple[Item, Result | Failed]]:
    """Each item with its outcome, as they finish. `workers` has one device for each worker.

    A single item is done in this process, where nothing guards against a crash or a hang.
    `extra_bytes` is the memory that an item needs beyond what a worker usually has.
    A task that cannot start would fail every item, so that ends the run.
    """
    workers = workers[: len(items)]
    if len(workers) == 1 and len(items) <= UNGUARDED_ITEMS:
        with one_thread():
            work = task(workers[0])
            yield from ((item, attempt(work, item)) for item in items)
    else:
        with closing(Pool(task, workers, page_seconds())) as pool:
            yield from pool.map(items, extra_bytes)


def map_in_order[Item, Result](
    task: Task[Item, Result], items: Sequence[Item], workers: Sequence[str]
) -> Generator[tuple[Item, Result | Failed]]:
    """As `map_items`, for distinct items, in their own order whichever worker finishes first."""
    waiting, early = deque(items), {}
    with closing(map_items(task, items, workers)) as outcomes:
        for item, outcome in outcomes:
            early[item] = outcome
            while waiting and waiting[0] in early:
                yield waiting[0], early.pop(waiting.popleft())


@dataclass
class _Duty:
    reserved: int
    """Bytes, for the largest item that the worker has had: libraries keep what they once took."""
    ready: bool = False
    holds: int | None = None
    seconds: float = 0


class Pool:
    """A worker for each device, or fewer while large items need their memory."""

    def __init__(self, task: Task[Any, Any], devices: Sequence[str], patience: float) -> None:
        self._task, self._devices, self._patience = task, Counter(devices), patience
        self._usual = worker_bytes(devices)
        self._memory = max(free_memory(), self._usual * len(devices))
        self._duties: dict[Worker, _Duty] = {}
        self._false_starts = 0

    def map[Item](
        self, items: Sequence[Item], extra_bytes: Callable[[Item], int] = lambda _: 0
    ) -> Generator[tuple[Item, Any]]:
        waiting = deque(range(len(items)))

        @cache
        def need(index: int) -> int:
            return self._usual + (extra_bytes(items[index]) if self._devices.total() > 1 else 0)

        finished: list[tuple[int, Any]] = []
        while True:
            self._hand_out(items, waiting, need)  # First, so that they work while we write.
            yield from ((items[index], outcome) for index, outcome in finished)
            if not waiting and all(duty.holds is None for duty in self._duties.values()):
                return
            finished = self._collect()

    def close(self) -> None:
        for worker in list(self._duties):
            self._dismiss(worker)

    def _hand_out(
        self, items: Sequence[Any], waiting: deque[int], need: Callable[[int], int]
    ) -> None:
        for worker, duty in list(self._duties.items()):
            if not (waiting and duty.ready and duty.holds is None):
                continue
            needed = need(waiting[0])
            crowds_others_out = self._vacancies() and duty.reserved > 2 * needed
            if crowds_others_out or not self._fits(needed, worker):
                self._dismiss(worker)
                continue
            with suppress(OSError):  # It has just died, which the next round sees.
                worker.pipe.send(items[waiting[0]])
                duty.holds, duty.seconds = waiting.popleft(), 0
                duty.reserved = max(duty.reserved, needed)
        while waiting and (vacant := self._vacancies()) and self._fits(need(waiting[0])):
            self._duties[Worker(self._task, vacant.most_common()[0][0])] = _Duty(need(waiting[0]))

    def _vacancies(self) -> Counter[str]:
        return self._devices - Counter(worker.device for worker in self._duties)

    def _fits(self, needed: int, worker: Worker | None = None) -> bool:
        """An item that is too large for the machine is still tried, alone."""
        others = sum(duty.reserved for other, duty in self._duties.items() if other is not worker)
        return not others or others + needed <= self._memory

    def _collect(self) -> list[tuple[int, Any]]:
        began = time.monotonic()
        answered = wait([worker.pipe for worker in self._duties], _TICK)
        waited = min(time.monotonic() - began, _TICK)  # A run that was suspended is not stuck.
        finished = []
        for worker, duty in list(self._duties.items()):
            held, duty.seconds = duty.holds, duty.seconds + waited
            if worker.pipe in answered:
                outcome = self._receive(worker, duty)
            elif held is not None and duty.seconds > self._patience:
                self._dismiss(worker)
                outcome = Failed(f"not done after {self._patience:g} s; {_PATIENCE} allows more")
            else:
                continue
            if held is not None:
                finished.append((held, outcome))
        return finished

    def _receive(self, worker: Worker, duty: _Duty) -> Any:
        try:
            outcome = worker.pipe.recv()
        except EOFError, OSError:
            fate = self._dismiss(worker)
            self._false_starts += not duty.ready
            if self._false_starts > FALSE_STARTS_PER_WORKER * self._devices.total():
                raise InputError(f"the workers die as they start ({fate})") from None
            return Failed(f"its worker died ({fate})")
        if not duty.ready and isinstance(outcome, Failed):
            raise InputError(outcome.cause)
        duty.ready, duty.holds, self._false_starts = True, None, 0
        return outcome

    def _dismiss(self, worker: Worker) -> str:
        del self._duties[worker]
        return worker.stop()
