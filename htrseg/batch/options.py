"""What every command over pages can be told, and how it tells what it is doing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from htrseg.batch.machine import default_workers
from htrseg.batch.pool import LIGHT_PAGES_PER_WORKER
from htrseg.errors import InputError


class Progress:
    """Hears from a run as it goes. This one says nothing; subclass it."""

    def begin(self, pages: int) -> None:
        """So many pages are about to be worked on."""

    def advance(self) -> None:
        """One of them is done, or has failed."""

    def tell(self, message: str) -> None:
        """A page has failed, or something else needs the user's eye."""


@dataclass(frozen=True, kw_only=True)
class Options:
    workers: int | None = None
    """By default, what cores and memory allow."""
    device: str | None = None
    """By default every GPU, else the CPU."""
    shard: tuple[int, int] = (1, 1)
    """Do only the I-th of N parts, counted from 1."""
    overwrite: bool = False
    images: str | Path | None = None
    """Another place to look for the images that XML files belong to."""
    status: str | Sequence[str] = ()
    """Where truth is read, only Transkribus pages of these statuses."""
    scheduler: str | None = None
    """The address of a Dask cluster, whose workers then do the pages."""
    package: str | None = None
    """The platform whose import the output is laid out for."""
    progress: Progress = field(default_factory=Progress)

    def __post_init__(self) -> None:
        index, count = self.shard
        if not 1 <= index <= count:
            raise InputError(f"--shard {index}/{count}: I/N needs an I from 1 to N")
        if self.workers is not None and self.workers < 1:
            raise InputError("--workers must be at least 1")

    @property
    def image_folder(self) -> Path | None:
        return Path(self.images) if self.images else None

    def share[Item](self, items: Sequence[Item]) -> Sequence[Item]:
        """Every N-th, so that each shard gets some of every volume."""
        index, count = self.shard
        return items[index - 1 :: count]

    def worker_devices(self, devices: list[str], worthwhile: int) -> list[str]:
        """A device for each worker. Unless asked for, there are no more than are `worthwhile`."""
        count = self.workers or max(1, min(default_workers(devices), worthwhile))
        return [devices[n % len(devices)] for n in range(count)]

    def light_workers(self, pages: int) -> list[str]:
        """For work without a model."""
        return self.worker_devices(["cpu"], pages // LIGHT_PAGES_PER_WORKER)
