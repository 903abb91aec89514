"""This process's place among those that train together."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import distributed

from htrseg.errors import InputError
from htrseg.models.engine import resolve_devices

_LONGEST_WAIT = timedelta(minutes=30)


@dataclass(frozen=True)
class Ranks:
    """By default a process that trains alone. All ranks must gather and agree in one order."""

    device: torch.device
    rank: int = 0
    size: int = 1
    on_this_node: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def share[Item](self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.rank :: self.size]

    def gather[Item](self, value: Item) -> list[Item]:
        values: list[Any] = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def agree[Item](self, value: Item) -> Item:
        """The leader's."""
        values = [value]
        if self.size > 1:
            distributed.broadcast_object_list(values)
        return values[0]


def is_launched() -> bool:
    """By torchrun, or by our own launcher."""
    return "LOCAL_RANK" in os.environ and "WORLD_SIZE" in os.environ


def devices_for(count: int, device: str | None) -> list[str]:
    """One for each process of a node."""
    devices = resolve_devices(device)
    if devices == ["cpu"]:
        return devices * count
    if count > len(devices):
        raise InputError(
            f"{count} processes need a GPU each, but there are {len(devices)}; "
            "ask for fewer, and keep the total batch with --set accumulate=N"
        )
    return devices[:count]


@contextmanager
def joined(device: str | None, meeting_place: str = "env://") -> Iterator[Ranks]:
    rank, size, local, on_this_node = 0, 1, 0, 1
    if is_launched():
        rank, size, local = (int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_RANK"))
        on_this_node = int(os.environ.get("LOCAL_WORLD_SIZE", local + 1))
    own = torch.device(devices_for(on_this_node, device)[local])
    if own.type == "cuda":
        torch.cuda.set_device(own)
    if size > 1:
        backend = "nccl" if own.type == "cuda" else "gloo"
        distributed.init_process_group(backend, meeting_place, _LONGEST_WAIT, size, rank)
    yield Ranks(own, rank, size, on_this_node)
    # Not after an error: the others would fail before this rank had told its cause.
    if size > 1:
        distributed.destroy_process_group()
