"""Hi-SAM with the made-up weights and the input of the published fixture."""

import zlib

import numpy as np
import torch

from htrseg.models.hi_sam.encoder import Size
from htrseg.models.hi_sam.network import HiSam

TINY = Size(64, 2, 2, (1,))
UNSCALED = ("gaussian_matrix", "pos_embed", "iou_token.weight", "mask_tokens.weight")


def shapes(size):
    with torch.device("meta"):
        return {name: list(value.shape) for name, value in HiSam(size).state_dict().items()}


def weight(name, shape):
    z = np.random.RandomState(zlib.crc32(name.encode())).standard_normal(shape)
    if len(shape) == 1:
        z = 0.1 * z + name.endswith(".weight")
    elif not (name.endswith(UNSCALED) or (name.startswith("prompt_enc") and shape == [1, 256])):
        z = z / np.sqrt(np.prod(shape[1:]))
    return torch.from_numpy(z.astype(np.float32))


def state(size=TINY):
    return {name: weight(name, shape) for name, shape in shapes(size).items()}


def image():
    y, x, c = np.mgrid[:768, :1024, :3]
    pixels = 80 * ((x // 37 + y // 23 + c) % 3) + (x * (c + 1) + 3 * y + x * y // 97) % 96
    assert pixels.sum() == 300_828_966
    return pixels.astype(np.uint8)
