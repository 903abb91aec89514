"""The weights that the light methods start from: MobileSAM's, or a timm backbone's."""

import re
from dataclasses import dataclass

from torch import nn

from htrseg.errors import InputError
from htrseg.formats.checkpoints import read_checkpoint
from htrseg.models.engine import check_tensors
from htrseg.models.files import model_path
from htrseg.models.hi_sam.base import Tensors
from htrseg.models.mobile_sam.backbone import TINY_VIT, Backbone, Name
from htrseg.models.torch_bridge import load_tensors, shapes_of

_ENCODER = "image_encoder."
_MOBILE_SAM = "image_encoder.patch_embed.seq.0.c.weight"
_TIMM: dict[str, Name] = {
    "patch_embed.conv1.conv.weight": TINY_VIT,
    "layer1.0.conv1.weight": "resnet18",
    "conv_stem.weight": "mobilenetv3_large_100",
}
_NOT_USED = {
    TINY_VIT: r"(norm_)?head\.|neck\.|.*attention_bias_idxs",
    "resnet18": r"layer4\.|fc\.",
    "mobilenetv3_large_100": r"blocks\.[56]\.|conv_head\.|classifier\.",
}


@dataclass(frozen=True)
class Base:
    backbone: Name
    tensors: Tensors
    is_mobile_sam: bool

    def part(self, prefix: str) -> Tensors:
        return {n.removeprefix(prefix): t for n, t in self.tensors.items() if n.startswith(prefix)}

    def fill(self, module: nn.Module, prefix: str) -> None:
        """Strictly, and an error names the tensor as the file does."""
        expected = {prefix + name: shape for name, shape in shapes_of(module).items()}
        part = self.part(prefix)
        check_tensors(expected, {prefix + name: tensor for name, tensor in part.items()})
        load_tensors(module, part)

    def fill_backbone(self, backbone: Backbone) -> None:
        prefix = _ENCODER if self.is_mobile_sam else ""
        shapes = shapes_of(backbone.body)
        theirs = {n: prefix + (_in_mobile_sam(n) if self.is_mobile_sam else n) for n in shapes}
        unused = re.compile(_NOT_USED[self.backbone])
        used = {prefix + n: t for n, t in self.part(prefix).items() if not unused.match(n)}
        check_tensors({theirs[name]: shape for name, shape in shapes.items()}, used)
        load_tensors(backbone.body, {name: used[theirs[name]] for name in shapes})


def read_base(base: str) -> Base:
    tensors = read_checkpoint(model_path(base)).tensors
    if _MOBILE_SAM in tensors:
        return Base(TINY_VIT, tensors, is_mobile_sam=True)
    for first, backbone in _TIMM.items():
        if first in tensors:
            return Base(backbone, tensors, is_mobile_sam=False)
    raise InputError(
        f"--base {base} is neither mobile_sam.pt nor one of timm's {', '.join(_TIMM.values())}"
    )


def _in_mobile_sam(name: str) -> str:
    """From timm's name. There a downsampling begins a stage; in MobileSAM it ends one."""
    name = re.sub(r"^stages\.(\d)\.down", lambda match: f"layers.{int(match[1]) - 1}.down", name)
    for ours, theirs in {
        "stages.": "layers.",
        "patch_embed.conv1": "patch_embed.seq.0",
        "patch_embed.conv2": "patch_embed.seq.2",
        ".conv.": ".c.",
    }.items():
        name = name.replace(ours, theirs)
    return name
