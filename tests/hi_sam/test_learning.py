import math
import re
import shutil

import made_up_sam
import numpy as np
import pytest
import torch
from page_files import line, page_xml
from PIL import Image
from program import call
from torchvision.ops import sigmoid_focal_loss

import htrseg
from htrseg.formats.model_file import read_model
from htrseg.models.hi_sam.decoders import LINE, PARAGRAPH, WORD
from htrseg.models.hi_sam.loss import hierarchy_loss
from htrseg.models.hi_sam.views import Augmentation, Sheet
from htrseg.models.losses import focal_loss, score_loss
from htrseg.page import Page, Region, Word

PUBLISHED = Augmentation(colour=0.7, hue=0.5, degrees=20, scales=(0.5, 2))
QUICK = ["data.ink_window=64", "data.points=1", "validations=1"]


def test_the_loss_terms():
    torch.manual_seed(0)
    logits, targets = torch.randn(2, 9, 9), torch.rand(2, 9, 9)
    expected = sigmoid_focal_loss(logits, targets, reduction="mean")
    assert focal_loss(logits, targets) == pytest.approx(expected)
    half = torch.tensor([[1.0, 1, -1, -1]]), torch.tensor([[1.0, 1, 1, 1]])
    assert score_loss(torch.tensor([0.8]), *half) == pytest.approx(0.3**2)


def test_a_paragraph_counts_half_and_an_unknown_level_not_at_all():
    output = {"masks": torch.zeros(1, 3, 256, 256), "scores": torch.zeros(1, 3)}
    batch = {"targets": torch.zeros(1, 3, 1024, 1024), "owners": torch.tensor([0])}
    for known, weight in (([False, True, False], 1), ([False, True, True], 1.5)):
        loss = hierarchy_loss(output, batch | {"known": torch.tensor([known])})
        assert loss == pytest.approx(weight * (math.log(2) + 1), abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_prompts_lie_on_ink_in_their_line_however_the_page_is_turned(seed):
    boxes = [(100, y, 2100, y + 200) for y in range(100, 2900, 300)]
    ink = np.zeros((3000, 2200), bool)
    for left, top, right, bottom in boxes:
        ink[top:bottom, left:right] = True
    lines = [line(box) for box in boxes]
    lines[0].words = [Word(polygon=line((x, 100, x + 900, 300)).polygon) for x in (100, 1100)]
    page = Page(regions=[Region(polygon=line((0, 0, 2199, 2999)).polygon, lines=lines)])
    sheet = Sheet(page, np.dstack([~ink * np.uint8(200)] * 3), ink, 2)
    random = np.random.default_rng(seed)
    view = sheet.augmented(PUBLISHED, random) if seed else sheet.plain()
    batch = sheet.prompts(view, None, 2, random)
    x, y = batch["points"].astype(int).T
    assert len(x) == 2 * len(batch["targets"]) > 4 and (view.ink[y, x] > 127).all()
    assert batch["targets"][batch["owners"], LINE:, y, x].all()
    drawn, inked = batch["targets"][:, LINE].any(0), view.ink > 127
    assert (drawn & inked).sum() / (drawn | inked).sum() > 0.95
    assert batch["known"][:, PARAGRAPH].all() and batch["known"][:, WORD].sum() <= 1
    assert view.image[y, x].mean() < view.image.mean()


@pytest.fixture
def data(tmp_path, monkeypatch):
    """Two pages in the line study's layout, and a base."""
    monkeypatch.chdir(tmp_path)
    for number, split in enumerate(("train", "val")):
        page_xml(tmp_path / f"data/{split}/gt_xml/p.{split}.xml")
        (tmp_path / f"data/{split}/Images").mkdir()
        page = np.full((100, 200), 220 + number, np.uint8)
        page[15:25, 20:180:6] = page[55:65, 20:180:6] = 30
        Image.fromarray(page).save(f"data/{split}/Images/p.{split}.png")
    state = made_up_sam.state(made_up_sam.Size(32, 1, 1))
    sam = {n: v for n, v in state.items() if not re.search("Adapter|modal|_hr|hi_decoder", n)}
    torch.save(sam, "sam.pth")
    torch.save({name: value * 2 for name, value in sam.items()}, "other.pth")
    return tmp_path / "data"


def test_training_from_page_xml_alone_gives_a_model_that_names_its_base(data, tmp_path):
    changes = [word for change in QUICK for word in ("--set", change)]
    result = call(
        *["train", "hi-sam", "--data", "data", "--base", "sam.pth", "-o", "run", "--epochs", "2"],
        *changes,
    )
    assert result.exit_code == 0, result.stderr
    assert "1 fused with the model ink" in result.stderr
    assert "Levels: ink, line, paragraph" in result.stderr
    assert len(list((tmp_path / "run/masks").iterdir())) == 1
    model = read_model(tmp_path / "run/best.safetensors")
    assert model.settings["base"]["name"] == "sam.pth" and str(tmp_path) not in str(
        model.provenance
    )
    assert all("Adapter" in name for name in model.tensors if name.startswith("image_encoder"))
    adapter = "image_encoder.blocks.0.MLP_Adapter.D_fc2.weight"
    assert torch.load("run/state.pt")["network"][adapter].any()

    htrseg.train(output="run", resume=True, epochs=3)
    assert torch.load("run/state.pt")["standing"]["step"] == 3
    assert htrseg.segment("data/val", model="run", score=1).width == 200
    shutil.copy("run/best.safetensors", data)
    for base, message in ((None, "--base sam.pth"), ("other.pth", "not trained on the encoder")):
        with pytest.raises(htrseg.InputError, match=message):
            htrseg.segment("data/val", model="data/best.safetensors", base=base)


def test_a_frozen_run_takes_the_authors_masks_and_leaves_the_adapters(data, tmp_path):
    (data / "train/bin_masks_otsu_hi-sam").mkdir()
    mask = Image.open(data / "train/Images/p.train.png").point(lambda grey: 255 * (grey < 99))
    mask.save(data / "train/bin_masks_otsu_hi-sam/p.train.png")
    settings = {"data": data, "base": "sam.pth", "epochs": 2, "changes": QUICK}
    htrseg.train("hi-sam-frozen", output="run", **settings)
    assert "bin_masks_otsu_hi-sam" in (tmp_path / "run/split.json").read_text()
    state = torch.load("run/state.pt")["network"]
    assert not state["image_encoder.blocks.0.MLP_Adapter.D_fc2.weight"].any()
    with pytest.raises(htrseg.InputError, match="has no mask for 1 pages"):
        htrseg.train("hi-sam", output="other", masks=data / "val/Images", **settings)
