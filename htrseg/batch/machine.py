"""What this machine allows: how many workers, with one thread each."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import psutil
from threadpoolctl import threadpool_limits

WORKER_BYTES = 700_000_000
GPU_WORKER_BYTES = 2_500_000_000
"""With torch and CUDA."""
USUAL_PIXELS = 20_000_000
BYTES_PER_PIXEL = 12
"""For those of a page beyond the usual."""
WORKERS_PER_GPU = 4
"""Enough for decoding and post-processing to overlap the network."""

_CGROUP = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
# Or glibc gives each page's arrays back to the system, and the next page faults them in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}


def default_workers(devices: list[str]) -> int:
    """As many as there are cores and memory for. A container may allow less than its host has."""
    limits = [_cores(), free_memory() // worker_bytes(devices)]
    if "cpu" not in devices:
        limits.append(WORKERS_PER_GPU * len(devices))
    return max(1, min(limits))


def worker_bytes(devices: Sequence[str]) -> int:
    return WORKER_BYTES if "cpu" in devices else GPU_WORKER_BYTES


def free_memory() -> int:
    limits = [psutil.virtual_memory().available]
    for group in _groups("memory"):
        if limit := _numbers(group / "memory.max") or _numbers(group / "memory.limit_in_bytes"):
            limits.append(limit[0] - _held(group))
    return min(limits)


def usable_cores() -> int:
    """For the threads of a process that has the machine to itself."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else _cores()


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cores or 1]
    for group in _groups("cpu"):
        quota = _numbers(group / "cpu.max") or [
            *_numbers(group / "cpu.cfs_quota_us"),
            *_numbers(group / "cpu.cfs_period_us"),
        ]
        if len(quota) == 2:
            limits.append(math.ceil(quota[0] / quota[1]))
    return min(limits)


def _groups(controller: str) -> Iterator[Path]:
    """This process's control group, of version 1 or 2, and those above it, such as a job's."""
    for row in _text(_MEMBERSHIP).splitlines():
        _, controllers, name = row.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            yield from (_CGROUP / controllers / above for above in (group, *group.parents))


def _held(group: Path) -> int:
    """Its processes' own memory. The group's usage would count the file cache too."""
    sizes = dict(row.split() for row in _text(group / "memory.stat").splitlines())
    return int(sizes.get("anon") or sizes.get("total_rss", "0"))


def _numbers(limit: Path) -> list[int]:
    """Empty where there is no such limit: the file is missing, or says "max" or -1."""
    words = _text(limit).split()
    return [int(word) for word in words] if all(map(str.isdecimal, words)) else []


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""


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
