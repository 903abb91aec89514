"""What a GPU would call for, with none there: a network that only says it is out of memory."""

from collections import Counter

import numpy as np
import pytest
import torch

from htrseg.api.loading import Crew
from htrseg.batch import machine
from htrseg.batch.options import Options
from htrseg.errors import InputError
from htrseg.models import engine
from htrseg.models.torch_bridge import torch_engine

IMAGES = np.arange(7 * 6, dtype=np.uint8).reshape(7, 2, 3)


class Cramped(torch.nn.Linear):
    def __init__(self, room):
        super().__init__(1, 1)
        self.room = room

    def forward(self, images):
        if len(images) > self.room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return 2 * images


@pytest.mark.parametrize("room", [1, 3, 7])
def test_a_batch_is_halved_until_it_fits(room):
    assert (torch_engine(Cramped(room))(IMAGES) == 2 * IMAGES).all()


def test_no_room_for_one_image_is_a_clear_error():
    with pytest.raises(InputError, match="GPU is out of memory"):
        torch_engine(Cramped(0))(IMAGES)


def test_several_workers_keep_each_gpu_busy(monkeypatch):
    monkeypatch.setattr(engine, "_gpu_count", lambda: 2)
    monkeypatch.setattr(machine, "_cores", lambda: 48)
    monkeypatch.setattr(machine, "free_memory", lambda: 10**11)
    assert Counter(Crew.of([], Options()).workers(1000)) == {"cuda:0": 4, "cuda:1": 4}


def test_a_cluster_may_have_gpus_where_this_machine_has_none():
    assert Crew.of([], Options(device="cuda", scheduler="there")).devices == ["cuda"]
