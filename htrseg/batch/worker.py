"""A process that loads a task once and then does one item at a time."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

from htrseg.batch.machine import one_thread
from htrseg.errors import InputError

type Task[Item, Result] = Callable[[str], Callable[[Item], Result]]
"""Given a device, loads what it needs and returns the work for one item. It can be pickled."""

_SECONDS_TO_DIE = 2
_ONE_START_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Failed:
    cause: str


def cause_of(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def attempt[Item, Result](work: Callable[[Item], Result], item: Item) -> Result | Failed:
    try:
        return work(item)
    except Exception as error:
        return Failed(cause_of(error))


class Worker:
    """Down its pipe it says that it is ready (None) or why not, and then answers each item."""

    def __init__(self, task: Task[Any, Any], device: str) -> None:
        # A forked process would inherit locked threads and CUDA state.
        context = multiprocessing.get_context("spawn")
        self.device = device
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(task, device, theirs), daemon=True)
        with _ONE_START_AT_A_TIME, one_thread(), _without_script(), _without_interrupts():
            self._process.start()
        theirs.close()

    def stop(self) -> str:
        """How it ended. Workers write nothing, so there is nothing for them to finish."""
        self._process.kill()
        self._process.join(_SECONDS_TO_DIE)  # One that waits for a hung disk cannot even die.
        self.pipe.close()
        if (code := self._process.exitcode) is not None and code < 0:
            return f"signal {-code}: {signal.strsignal(-code)}"
        return f"exit status {code}"


@contextmanager
def _without_script() -> Iterator[None]:
    """Or the new process would run the caller's script again. No task comes from there."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


@contextmanager
def _without_interrupts() -> Iterator[None]:
    """The new process inherits this, and so Ctrl-C during its imports prints no traceback."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Its start would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(task: Task[Any, Any], device: str, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to handle.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with one_thread(), suppress(EOFError, OSError):
        work = attempt(task, device)
        pipe.send(work if isinstance(work, Failed) else None)
        while not isinstance(work, Failed):
            pipe.send(attempt(work, pipe.recv()))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
