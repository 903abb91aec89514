"""MobileSAM's file with made-up weights, and its encoder written out without timm."""

from functools import cache

import torch
from made_up_sam import weight
from segment_anything.modeling import MaskDecoder, PromptEncoder, TwoWayTransformer
from torch.nn import functional

WIDTHS, BLOCKS, WINDOWS = (64, 128, 160, 320), (2, 2, 6, 2), (None, 7, 14, 7)


def _encoder_shapes():
    shapes = {"neck.0.weight": [256, 320, 1, 1], "neck.2.weight": [256, 256, 3, 3]}

    def affine(name, *shape):
        shapes.update({f"{name}.weight": list(shape), f"{name}.bias": [shape[0]]})

    def normed(name, outputs, inputs, kernel):
        shapes[f"{name}.c.weight"] = [outputs, inputs, kernel, kernel]
        affine(f"{name}.bn", outputs)
        shapes.update({f"{name}.bn.running_{n}": [outputs] for n in ("mean", "var")})
        shapes[f"{name}.bn.num_batches_tracked"] = []

    def three(name, inputs, middle, outputs):
        normed(f"{name}.conv1", middle, inputs, 1)
        normed(f"{name}.conv2", middle, 1, 3)
        normed(f"{name}.conv3", outputs, middle, 1)

    normed("patch_embed.seq.0", 32, 3, 3)
    normed("patch_embed.seq.2", 64, 32, 3)
    for layer, (width, window) in enumerate(zip(WIDTHS, WINDOWS, strict=True)):
        for name in (f"layers.{layer}.blocks.{block}" for block in range(BLOCKS[layer])):
            if not window:
                three(name, 64, 256, 64)
                continue
            shapes[f"{name}.attn.attention_biases"] = [width // 32, window**2]
            affine(f"{name}.attn.norm", width)
            affine(f"{name}.attn.qkv", 3 * width, width)
            affine(f"{name}.attn.proj", width, width)
            normed(f"{name}.local_conv", width, 1, 3)
            affine(f"{name}.mlp.norm", width)
            affine(f"{name}.mlp.fc1", 4 * width, width)
            affine(f"{name}.mlp.fc2", width, 4 * width)
        if layer < 3:
            three(f"layers.{layer}.downsample", width, WIDTHS[layer + 1], WIDTHS[layer + 1])
    for name, *shape in (("neck.1", 256), ("neck.3", 256), ("norm_head", 320), ("head", 1000, 320)):
        affine(name, *shape)
    return shapes


@cache
def state():
    found = {}
    for name, shape in _encoder_shapes().items():
        value = weight(name, shape) if shape else torch.tensor(0)
        found[f"image_encoder.{name}"] = value + 1 if name.endswith("running_var") else value
    transformer = TwoWayTransformer(2, 256, 8, 2048)
    parts = {
        "prompt_encoder.": PromptEncoder(256, (64, 64), (1024, 1024), 16),
        "mask_decoder.": MaskDecoder(transformer_dim=256, transformer=transformer),
    }
    for prefix, part in parts.items():
        found |= part.state_dict(prefix=prefix)
    return found


def _get(name):
    return state()[f"image_encoder.{name}"]


def _affine(name):
    return _get(f"{name}.weight"), _get(f"{name}.bias")


def _normed(name, x, stride=1):
    kernel = _get(f"{name}.c.weight")
    groups = x.shape[1] // kernel.shape[1]
    x = functional.conv2d(x, kernel, None, stride, kernel.shape[2] // 2, groups=groups)
    statistics = _get(f"{name}.bn.running_mean"), _get(f"{name}.bn.running_var")
    return functional.batch_norm(x, *statistics, *_affine(f"{name}.bn"))


def _three(name, x, stride=1):
    x = functional.gelu(_normed(f"{name}.conv1", x))
    return _normed(f"{name}.conv3", functional.gelu(_normed(f"{name}.conv2", x, stride)))


def _layer_norm(name, x, eps=1e-5):
    return functional.layer_norm(x, x.shape[-1:], *_affine(name), eps)


def _attention(name, cells, window):
    """One window (S, S, C)."""
    qkv = functional.linear(_layer_norm(f"{name}.norm", cells), *_affine(f"{name}.qkv"))
    q, k, v = qkv.reshape(window**2, -1, 3, 32).permute(2, 1, 0, 3)
    y, x = torch.arange(window**2) // window, torch.arange(window**2) % window
    offsets = (y[:, None] - y).abs() * window + (x[:, None] - x).abs()
    logits = q @ k.mT * 32**-0.5 + _get(f"{name}.attention_biases")[:, offsets]
    heard = (logits.softmax(-1) @ v).transpose(0, 1).reshape(cells.shape)
    return functional.linear(heard, *_affine(f"{name}.proj"))


def _block(name, x, window):
    side = x.shape[2]
    grid = functional.pad(x, (0, -side % window, 0, -side % window))[0].permute(1, 2, 0)
    rows = [
        torch.cat([_attention(f"{name}.attn", cells, window) for cells in row.split(window, 1)], 1)
        for row in grid.split(window)
    ]
    x = _normed(f"{name}.local_conv", x + torch.cat(rows)[:side, :side].permute(2, 0, 1))
    hidden = _layer_norm(f"{name}.mlp.norm", x.permute(0, 2, 3, 1))
    hidden = functional.gelu(functional.linear(hidden, *_affine(f"{name}.mlp.fc1")))
    return x + functional.linear(hidden, *_affine(f"{name}.mlp.fc2")).permute(0, 3, 1, 2)


def encode(image):
    """Bytes (S, S, 3) to the embedding (1, 256, S / 16, S / 16)."""
    x = (image - torch.tensor([123.675, 116.28, 103.53])) / torch.tensor([58.395, 57.12, 57.375])
    x = functional.gelu(_normed("patch_embed.seq.0", x.permute(2, 0, 1)[None], 2))
    x = _normed("patch_embed.seq.2", x, 2)
    for layer, window in enumerate(WINDOWS):
        for name in (f"layers.{layer}.blocks.{block}" for block in range(BLOCKS[layer])):
            x = _block(name, x, window) if window else functional.gelu(x + _three(name, x))
        if layer < 3:
            x = _three(f"layers.{layer}.downsample", x, (2, 2, 1)[layer])
    for first, padding in ((0, 0), (2, 1)):
        x = functional.conv2d(x, _get(f"neck.{first}.weight"), padding=padding)
        x = _layer_norm(f"neck.{first + 1}", x.permute(0, 2, 3, 1), 1e-6).permute(0, 3, 1, 2)
    return x
