"""Checkpoints in each published layout, with made-up weights."""

import os
import re

import made_up_sam
import pytest
import safetensors.torch
import torch
from page_files import image
from program import call

import htrseg
from htrseg.errors import InputError
from htrseg.models.hi_sam.checkpoints import network_of, network_to_train, size_of
from htrseg.models.hi_sam.encoder import SIZES, Size
from htrseg.models.interfaces import Thresholds, Use
from htrseg.models.registry import load_binarizer, load_segmenter, open_model

WHOLE = made_up_sam.state()


def without(pattern, state=WHOLE):
    return {name: value for name, value in state.items() if not re.search(pattern, name)}


TRAINED = without(r"^prompt_encoder|^image_encoder(?!.*Adapter)")
SAM = without("Adapter|modal_aligner|_hr|hi_decoder")


@pytest.fixture
def saved(tmp_path):
    def save(content, name="model.pth"):
        torch.save(content, tmp_path / name)
        return str(tmp_path / name)

    return save


def has_weights(network, state):
    found = network.state_dict()
    return found.keys() == state.keys() and all(torch.equal(found[n], state[n]) for n in state)


@pytest.mark.parametrize(
    "content",
    [
        TRAINED,
        {"model": TRAINED, "optimizer": {"state": {}}, "epoch": 9, "lr_scheduler": {}},
        {f"module.{name}": value for name, value in TRAINED.items()},
    ],
    ids=["bare", "container", "distributed"],
)
def test_hi_sams_own_values_win_over_the_bases(content, saved):
    base = saved({n: v + n.startswith("mask_decoder") for n, v in SAM.items()}, "sam.pth")
    assert has_weights(network_of(open_model(saved(content)), base, True), WHOLE)


def test_the_line_studys_containers_need_no_base_and_bring_their_thresholds(saved):
    epoch = saved({"model": WHOLE, "optimizer": {}, "epoch": 3}, "READ_2016_best_mAP.pth")
    cut = {"fg_points_num": 100, "score_thresh": 0.7, "nms_thresh": 0.6}
    export = saved({"task": "line_segmentation", "state_dict": WHOLE, "infer_cfg": cut})
    assert load_segmenter(epoch).thresholds == Thresholds(0.55, 0.45)
    assert load_segmenter(export).thresholds == Thresholds(0.7, 0.6)
    assert htrseg.describe_model(epoch)["settings"]["levels"] == ["line", "paragraph"]


def test_efficient_hi_sam_is_whole(tmp_path):
    state = made_up_sam.state(Size(64, 1, 1, efficient=True))
    safetensors.torch.save_file(state, tmp_path / "s.safetensors")
    assert has_weights(network_of(open_model(tmp_path / "s.safetensors"), None, True), state)


@pytest.mark.parametrize("size", SIZES)
def test_the_size_is_told_from_the_tensors(size):
    shapes = made_up_sam.shapes(SIZES[size])
    assert size_of({n: torch.empty(s, device="meta") for n, s in shapes.items()}) == SIZES[size]


@pytest.mark.parametrize(
    ("content", "base", "message"),
    [
        (TRAINED, None, "lacks the frozen encoder.*--base"),
        (SAM, None, "plain SAM"),
        (without("hi_decoder", TRAINED), SAM, "hi_decoder.iou_token.weight is missing"),
        (without("mask_decoder.iou_token", TRAINED), SAM, "mask_decoder.iou_token.weight is miss"),
        (without("neck.1.bias"), SAM, "image_encoder.neck.1.bias is missing"),
        (TRAINED, TRAINED, "holds no SAM encoder"),
        (TRAINED, made_up_sam.state(Size(32, 1, 1)), "not trained on the encoder"),
        (WHOLE | {"stray": torch.zeros(1)}, None, "unexpected tensor stray"),
        ([1, 2], None, "nor a checkpoint"),
    ],
)
def test_what_is_missing_is_named(content, base, message, saved):
    with pytest.raises(InputError, match=message):
        load_segmenter(saved(content), Use(base=base and saved(base, "sam.pth")))


def test_a_checkpoint_cannot_run_code(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    with pytest.raises(InputError, match="could run code"):
        load_binarizer(saved({"model": WHOLE, "extra_cfg": Trap()}))
    assert not (tmp_path / "ran").exists()


def test_a_stroke_only_file_binarizes(saved, tmp_path):
    model, base = saved(without("hi_decoder", TRAINED)), saved(SAM, "sam.pth")
    scan = image(tmp_path / "a.png")
    result = call("binarize", scan, "-o", tmp_path / "out", "--model", model, "--base", base)
    assert result.exit_code == 0, result.stderr
    assert htrseg.imaging.image_size(tmp_path / "out/a.png") == (200, 100)


def test_training_starts_as_sam_itself():
    network = network_to_train({name: value.numpy() for name, value in SAM.items()}, None)
    state = network.state_dict()
    for name in without("^(?!mask_decoder)", SAM):
        twin = state[name.replace("mask_decoder", "hi_decoder")]
        assert torch.equal(twin, SAM[name]) and twin.data_ptr() != state[name].data_ptr()
    block = network.image_encoder.blocks[0]
    assert not block.Space_Adapter(torch.ones(64)).any()
    assert not block.MLP_Adapter(torch.ones(64)).any()
