import json

import numpy as np
import pytest
import torch

import htrseg
from htrseg.models.crnn.canvas import on_canvas
from htrseg.models.crnn.network import Crnn
from htrseg.models.registry import load_recognizer, open_model
from htrseg.training.plan import resolve_recipe


def published(recipe, gates=False):
    model = resolve_recipe(recipe, {}).model
    return Crnn(model["cnn"], model["lstm"], gates, 4)


def test_the_names_and_shapes_of_the_first_configuration():
    shapes = {n: list(v.shape) for n, v in published("crnn", gates=True).state_dict().items()}
    expected = {
        "features.features.0.weight": [32, 1, 7, 7],
        "features.features.0.bias": [32],
        "features.features.cnv1.conv1.weight": [64, 32, 3, 3],
        "features.features.cnv7.shortcut.0.weight": [256, 128, 1, 1],
        "features.features.cnv10.bn2.running_var": [256],
        "features.features.se0.excitation.0.weight": [1, 64],
        "features.features.se9.excitation.2.weight": [256, 1],
        "top.rec.weight_ih_l2_reverse": [1024, 512],
        "top.fnl.1.weight": [4, 512],
        "top.cnn.weight": [4, 256, 1, 3],
    }
    assert shapes.items() >= expected.items()
    assert {n.split(".")[2] for n in shapes if "shortcut" in n} == {"cnv1", "cnv3", "cnv7"}


@pytest.mark.parametrize(("recipe", "frames"), [("crnn", 144), ("crnn-2", 144), ("crnn-3", 72)])
def test_a_published_checkpoint_tells_its_configuration(recipe, frames, tmp_path):
    network = published(recipe, gates=recipe == "crnn-3").eval()
    with torch.no_grad():
        assert network(torch.zeros(1, 16, 1152))["main"].shape == (frames, 1, 4)
    torch.save(network.state_dict(), tmp_path / "crnn_best.torch")
    (tmp_path / "charset.txt").write_bytes(" \r\na\r\na\r\né".encode())
    settings = open_model(tmp_path / "crnn_best.torch").settings
    assert settings == resolve_recipe(recipe, {}).model | {
        "alphabet": " aé",
        "gates": recipe == "crnn-3",
    }
    assert load_recognizer(tmp_path / "crnn_best.torch")
    (tmp_path / "charset.txt").write_text("a\n")
    with pytest.raises(htrseg.InputError, match=r"3 characters, but its charset\.txt has 1"):
        load_recognizer(tmp_path / "crnn_best.torch")


@pytest.mark.parametrize(
    ("shape", "rows", "columns"),
    [
        ((41, 301), (43, 84), (425, 726)),
        ((300, 5000), (8, 120), (80, 1072)),
        ((2, 3), (62, 66), (572, 580)),
    ],
)
def test_each_side_is_fitted_on_its_own_and_centred(shape, rows, columns):
    expected = np.zeros((128, 1152))
    expected[slice(*rows), slice(*columns)] = 0.8
    np.testing.assert_allclose(on_canvas(np.full(shape, 51, np.uint8), [128, 1024]), expected, 1e-5)


def test_it_learns_and_is_used_by_cer(sample, tmp_path):
    changes = ["model.cnn=[M, [1, 32], M]", "model.lstm=[48, 1]", "model.size=[48, 416]"]
    changes += ["data.augment=0", "optimiser.rate=0.02", "validations=1", "data.batch=4"]
    run = htrseg.train("crnn-small", data=sample, output=tmp_path, epochs=18, changes=changes)
    records = map(json.loads, (tmp_path / "log.jsonl").read_text().splitlines())
    losses = [record["loss"] for record in records if "loss" in record]
    assert losses[-1] < losses[0] / 2 and run.best < 0.8
    (xml,) = (sample / "val").rglob("*.xml")
    bare = htrseg.read(xml)
    for line in bare.lines:
        line.text, line.words = "", []
    htrseg.write(bare, tmp_path / "bare" / xml.name)
    scores = htrseg.cer(sample / "val", tmp_path / "bare", recognizer=run.model)
    assert scores.total.cer == pytest.approx(run.best, abs=0.01)
