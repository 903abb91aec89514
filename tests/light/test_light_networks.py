"""The two light networks, and the weights that they start from."""

import made_up_mobile_sam
import made_up_sam
import pytest
import safetensors.torch
import timm
import torch

from htrseg.errors import InputError
from htrseg.formats.configs import parse_changes
from htrseg.models.hi_sam.decoders import LEVELS, LINE
from htrseg.models.hi_sam.encoder import normalised
from htrseg.models.hi_sam.network import Crop
from htrseg.models.mobile_hi_sam.network import MobileHiSam
from htrseg.models.mobile_sam.network import MultiScale
from htrseg.training.plan import resolve_recipe, task_for

IMAGE = torch.from_numpy(made_up_sam.image()[:144, :144])


def begun(recipe, base=None, *changes):
    task = task_for(resolve_recipe(recipe, parse_changes(changes)))
    task.borrow(base and str(base), None)
    network, remarks = task.begin(frozenset(LEVELS), None)
    return network.train(), " ".join(remarks)


def learning(module):
    return {name for name, parameter in module.named_parameters() if parameter.requires_grad}


@pytest.fixture(scope="module")
def mobile_sam(tmp_path_factory):
    path = tmp_path_factory.mktemp("base") / "mobile_sam.pt"
    torch.save(made_up_mobile_sam.state(), path)
    return path


@pytest.mark.parametrize(
    ("recipe", "kind", "least", "most"),
    [
        ("mobile-hi-sam", MobileHiSam, 18.5e6, 19.5e6),
        ("mobile-hi-sam-narrow", MobileHiSam, 6e6, 13e6),
        ("mobile-sam", MultiScale, 6e6, 7e6),
    ],
)
def test_the_sizes(recipe, kind, least, most):
    with torch.device("meta"):
        network = kind(resolve_recipe(recipe, {}).model)
    assert least < sum(tensor.numel() for tensor in network.state_dict().values()) <= most


def test_the_made_up_encoder_is_as_large_as_the_published_one():
    """The report's frozen 6,071,752 parameters are the encoder and SAM's prompt encoder."""
    frozen = [
        tensor.numel()
        for name, tensor in made_up_mobile_sam.state().items()
        if not any(word in name for word in ("mask_decoder", "running", "tracked", "gaussian"))
    ]
    assert sum(frozen) == 6_071_752


@torch.no_grad()
def test_mobile_sams_file_gives_its_embedding_also_in_training_and_starts_the_decoders(mobile_sam):
    network, remarks = begun("mobile-hi-sam", mobile_sam)
    assert "from MobileSAM; it is frozen" in remarks and "Decoders: from MobileSAM" in remarks
    encoder = network.image_encoder
    found = encoder.neck(encoder.backbone(normalised(IMAGE[None]))[-1])
    torch.testing.assert_close(found, made_up_mobile_sam.encode(IMAGE), atol=1e-3, rtol=0)
    assert {name.split(".")[0] for name in learning(encoder)} == {"adapter"}
    ours, theirs = network.state_dict(), made_up_mobile_sam.state()
    for name in (name for name in theirs if not name.startswith("image_encoder")):
        decoders = [f"hi_decoder.{n}" for n in LEVELS] if ".transformer." in name else []
        for decoder in decoders or ["mask_decoder"]:
            assert torch.equal(ours[name.replace("mask_decoder", decoder)], theirs[name])


def test_only_the_last_stages_learn(mobile_sam):
    network, remarks = begun("mobile-sam", mobile_sam, "data.trained_stages=2")
    stages = {name.split(".")[2] for name in learning(network.backbone)}
    assert stages == {"2", "3"} and "its last 2 stages learn" in remarks


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("image_encoder.layers.2.downsample.conv2.c.weight", None, "{} is missing"),
        ("image_encoder.layers.3.blocks.2.attn.qkv.bias", torch.zeros(9), "unexpected tensor {}"),
        ("image_encoder.neck.1.bias", torch.zeros(9), r"{} is \(9,\), not \(256,\)"),
        ("image_encoder.patch_embed.seq.0.c.weight", None, "neither mobile_sam.pt nor"),
    ],
)
def test_a_tensor_that_does_not_fit_is_named_as_in_the_file(name, value, message, tmp_path):
    state = {n: t for n, t in made_up_mobile_sam.state().items() if n.startswith("image_encoder")}
    torch.save(state | {name: value}, tmp_path / "mobile_sam.pt")
    with pytest.raises(InputError, match=message.format(name)):
        begun("mobile-hi-sam-narrow", tmp_path / "mobile_sam.pt")


@pytest.mark.parametrize(
    ("name", "middle"), [("tiny_vit_5m_224", 1), ("resnet18", 2), ("mobilenetv3_large_100", 2)]
)
@torch.no_grad()
def test_a_timm_file_decides_the_backbone(name, middle, tmp_path):
    model = timm.create_model(name).eval()
    safetensors.torch.save_file(model.state_dict(), tmp_path / "timm.safetensors")
    network, remarks = begun("mobile-sam-narrow", tmp_path / "timm.safetensors")
    assert f"{name} from timm's weights, not MobileSAM's" in remarks
    images = normalised(IMAGE[None, :64, :96])
    maps = network.backbone(images)
    assert [one.shape[2:] for one in maps] == [(16, 24), (8, 12), (4, 6)]
    torch.testing.assert_close(maps[1], model.forward_intermediates(images)[1][middle])


def test_without_a_base_nothing_is_frozen_and_a_level_moves_its_own_head_alone():
    network, remarks = begun("mobile-hi-sam-narrow", None, "data.trained_stages=0")
    assert "from scratch, as no --base was given; all of it learns" in remarks
    assert len(learning(network)) == len(list(network.parameters()))
    crop = Crop(32, 16, 64)
    found = network.hierarchy(network.embed(IMAGE[:64, :64], crop), torch.ones(2, 2), True, crop)
    (found["masks"][:, LINE].sum() + found["scores"][:, LINE].sum()).backward()
    moved = {
        level
        for level, head in network.hi_decoder.items()
        if any(p.grad is not None and p.grad.any() for p in head.parameters())
    }
    assert moved == {"line"}
    # The middle of the crop's second cell has that cell's code.
    code = network.prompt_encoder.tokens(torch.tensor([[32 + 23.5, 16 + 7.5]]))[0, 0]
    cell = network.positions(code, crop)[0, :, 0, 1]
    torch.testing.assert_close(code, cell, atol=1e-4, rtol=0)
