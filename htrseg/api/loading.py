"""How many workers and threads models get, and loading each only once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from htrseg.batch.machine import usable_cores
from htrseg.batch.options import Options
from htrseg.formats.pretrained import model_files
from htrseg.models.engine import checked_device, resolve_devices
from htrseg.models.interfaces import Use
from htrseg.models.registry import Method, method_of, open_model


@dataclass(frozen=True)
class Crew:
    """Light models get a worker for each core. A heavy one gets one worker with all the cores."""

    options: Options
    devices: list[str]
    threads: int = 1

    @classmethod
    def of(cls, models: Sequence[Path], options: Options) -> Self:
        if options.scheduler:  # Which GPUs this machine has says nothing of the cluster's.
            return cls(options, [checked_device(options.device or "cpu")])
        devices = resolve_devices(options.device)
        if not any(method_in(path).heavy for path in models):
            return cls(options, devices)
        workers = options.workers or len(devices)
        return cls(replace(options, workers=workers), devices, max(1, usable_cores() // workers))

    def workers(self, pages: int) -> list[str]:
        return self.options.worker_devices(self.devices, pages)


def cached(load: Callable[[Path, Use], Any], path: Path | None, use: Use) -> Any:
    """A loop over pages in Python loads each model once, and again if its file is rewritten."""
    return _once(load, path, _modified(path), use) if path else None


def method_in(path: Path) -> Method:
    return _once(_method_in, path, _modified(path))


def _modified(path: Path) -> int:
    files = model_files(path) if path.is_dir() else []
    return max(file.stat().st_mtime_ns for file in (path, *files))


def _method_in(path: Path) -> Method:
    return method_of(open_model(path).architecture)


@lru_cache(maxsize=8)
def _once(function: Callable[..., Any], path: Path, _version: int, *arguments: Use) -> Any:
    return function(path, *arguments)
