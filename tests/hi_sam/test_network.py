"""The network against what the authors' code gives. HTRSEG_ALL_SIZES=1 adds the real sizes."""

import json
import os

import made_up_sam
import numpy as np
import pytest
import torch
from torch.nn import functional

from htrseg.models.hi_sam.encoder import SIZES
from htrseg.models.hi_sam.network import HiSam

GOLDEN = {"tiny": made_up_sam.TINY}
if os.environ.get("HTRSEG_ALL_SIZES"):
    GOLDEN |= {name: SIZES[name] for name in ("vit_b", "vit_s")}


@pytest.mark.parametrize(
    ("size", "values", "trained"),
    [
        ("vit_b", 106_405_173, 16_727_785),
        ("vit_l", 343_138_869, 34_854_121),
        ("vit_h", 699_190_581, 62_158_057),
        ("vit_s", 33_762_793, 11_407_849),
    ],
)
def test_the_published_counts(size, values, trained):
    with torch.device("meta"):
        network = HiSam(SIZES[size])
    assert sum(tensor.numel() for tensor in network.state_dict().values()) == values
    assert sum(p.numel() for p in network.parameters() if p.requires_grad) == trained


@pytest.mark.parametrize("size", SIZES)
def test_the_published_names_and_shapes(size, shared):
    manifest = json.loads((shared / f"reference/hi-sam-keys-{size}.json").read_text())["keys"]
    assert made_up_sam.shapes(SIZES[size]) == {
        name: about["shape"] for name, about in manifest.items()
    }


@pytest.mark.parametrize("size", GOLDEN)
@torch.no_grad()
def test_the_published_outputs(size, shared):
    network, blocks = HiSam(GOLDEN[size]).eval(), []
    network.load_state_dict(made_up_sam.state(GOLDEN[size]))
    for block in network.image_encoder.blocks:
        block.register_forward_hook(lambda _, __, output: blocks.append(output[0]))
    points = torch.tensor([[100.0, 200], [512, 384], [900, 700]])
    embedding = network.embed(torch.from_numpy(made_up_sam.image()))
    strokes, levels = network.strokes(embedding), network.hierarchy(embedding, points, words=True)
    on_page = functional.interpolate(strokes["ink"][None, :, :768], (1500, 2000), mode="bilinear")
    found = {f"block{index}": grid[1::9, 2::9, :16] for index, grid in enumerate(blocks)} | {
        "image_embedding": embedding[0, ::8, 1::5, 2::5],
        "dense_pe": network.positions(embedding)[0, ::16, 1::9, 2::9],
        "aligner_tokens": network.modal_aligner(embedding)[0],
        "point_tokens": network.prompt_encoder.tokens(points),
        "stroke_low": strokes["coarse_ink"][0, 1::7, 2::7],
        "stroke_high": strokes["ink"][0, 1::23, 2::23],
        "stroke_high_page": on_page[0, 0, 1::47, 2::47],
        "stroke_iou": strokes["coarse_ink_score"],
        "stroke_high_iou": strokes["ink_score"],
        "hier_masks": levels["masks"][..., 1::9, 2::9],
        "hier_iou": levels["scores"],
        "word_384": levels["words"][:, 1::11, 2::11],
    }
    golden = np.load(shared / "reference/hi-sam-golden.npz")
    names = [name.removeprefix(f"{size}.") for name in golden if name.startswith(f"{size}.")]
    assert len(names) >= 14
    for name in names:
        np.testing.assert_allclose(found[name], golden[f"{size}.{name}"], 0, 2e-4, err_msg=name)
