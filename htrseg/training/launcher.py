"""Starts the processes of one machine, and passes on what the first of them says."""

import logging
import os
import sys
import tempfile
from collections.abc import Callable
from multiprocessing.queues import SimpleQueue
from pathlib import Path
from typing import Any

import torch
from torch import multiprocessing

from htrseg.batch.machine import usable_cores
from htrseg.errors import InputError, RunError
from htrseg.training.observer import Observer


def launch[Result](
    work: Callable[[str, Observer], Result], count: int, observer: Observer
) -> Result:
    """`work` is told where to meet the others. If one process fails, all are stopped."""
    logging.getLogger("torch.multiprocessing.spawn").setLevel(logging.ERROR)
    queue = multiprocessing.get_context("spawn").SimpleQueue()
    ends: dict[str, Any] = {}

    def listen() -> None:
        while not queue.empty():
            kind, *values = queue.get()
            if kind in ("result", "refusal"):
                ends.setdefault(kind, values[0])
            else:
                getattr(observer, kind)(*values)

    # They meet in a private file, so that this needs no open port.
    with tempfile.TemporaryDirectory() as folder:
        arguments = (work, count, Path(folder, "meeting").as_uri(), queue)
        context = multiprocessing.start_processes(_rank, arguments, count, join=False)
        assert context is not None
        try:
            while not context.join(0.1, grace_period=1):
                listen()
        except (
            multiprocessing.ProcessRaisedException,
            multiprocessing.ProcessExitedException,
        ) as e:
            listen()
            if "refusal" in ends:
                raise InputError(ends["refusal"]) from None
            raise RunError(f"rank {e.error_index} failed: {str(e).strip()}") from None
        finally:
            for process in context.processes:
                process.kill()
                process.join()
    listen()
    if "result" not in ends:  # The launcher takes an interrupted process for one that is done.
        raise KeyboardInterrupt
    return ends["result"]


class _Relay(Observer):
    def __init__(self, queue: SimpleQueue[Any]) -> None:
        self._queue = queue

    def say(self, message: str) -> None:
        self._queue.put(("say", message))

    def progress(self, activity: str, share: float) -> None:
        self._queue.put(("progress", activity, share))


def _rank(
    rank: int,
    work: Callable[[str, Observer], Any],
    count: int,
    meeting_place: str,
    queue: SimpleQueue[Any],
) -> None:
    if count > 1:
        place = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": count, "LOCAL_WORLD_SIZE": count}
        os.environ.update({name: str(number) for name, number in place.items()})
        if sys.platform == "linux":
            os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    threads = max(1, usable_cores() // count)
    os.environ["OMP_NUM_THREADS"] = str(threads)
    torch.set_num_threads(threads)
    try:
        result = work(meeting_place, _Relay(queue) if rank == 0 else Observer())
    except InputError as error:
        queue.put(("refusal", str(error)))
        sys.exit(2)
    if rank == 0:
        queue.put(("result", result))
