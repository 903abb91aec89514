"""What this machine allows: how many workers, with one thread each."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import psutil
from threadpoolctl import threadpool_limits

WORKER_BYTES = 700_000_000
WORKERS_PER_GPU = 4
"""Enough for decoding and post-processing to overlap the network."""

_CGROUP = Path("/sys/fs/cgroup")
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# Or glibc gives each page's arrays back to the system, and the next page faults them in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}


def default_workers(devices: list[str], cgroup: Path = _CGROUP) -> int:
    """As many as there are cores and memory for. A container may allow less than its host has."""
    limits = [_cores(cgroup), psutil.virtual_memory().available // WORKER_BYTES]
    if memory := _numbers(cgroup / "memory.max"):
        limits.append(memory[0] // WORKER_BYTES)
    if "cpu" not in devices:
        limits.append(WORKERS_PER_GPU * len(devices))
    return max(1, min(limits))


def usable_cores() -> int:
    """For the threads of a process that has the machine to itself."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else _cores(_CGROUP)


def _cores(cgroup: Path) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quota = _numbers(cgroup / "cpu.max")
    return min(cores or 1, math.ceil(quota[0] / quota[1])) if quota else cores or 1


def _numbers(limit: Path) -> list[int]:
    """Empty where there is no such limit: the file is missing, or says "max"."""
    try:
        return [int(word) for word in limit.read_text().split()]
    except (OSError, ValueError):
        return []


@contextmanager
def one_thread() -> Iterator[None]:
    """For the libraries that are loaded, those loaded later, and processes started meanwhile."""
    wanted = dict.fromkeys(_THREAD_VARIABLES, "1") | _KEEP_MEMORY
    variables = {name: os.environ.get(name) for name in wanted}
    opencv_threads = cv2.getNumThreads()
    os.environ.update(wanted)
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(opencv_threads)
        for name, value in variables.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
