import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import htrseg
from htrseg.api.demo import DEMO_PAGE
from htrseg.formats.model_file import serialize_model
from htrseg.geometry import box_iou
from htrseg.imaging import Scan
from htrseg.metrics.matching import line_boxes
from htrseg.models.interfaces import Thresholds
from htrseg.models.registry import load_segmenter, open_model
from htrseg.models.yolo.library import ultralytics


def checkpoint(path, layout, size=320, bias=0.0):
    """As its trainer saves one, with random weights that are sure of everything."""
    tasks = ultralytics("nn.tasks")
    kind = (
        "RTDETRDetection"
        if "detr" in layout
        else "Segmentation"
        if "seg" in layout
        else "Detection"
    )
    torch.manual_seed(0)
    network = getattr(tasks, f"{kind}Model")(f"{layout}.yaml", nc=1, verbose=False)
    for name, value in network.named_parameters():
        if name.endswith("bias") and value.shape == (1,):
            torch.nn.init.constant_(value, bias)
    for module in network.modules():
        module.momentum = 1.0
    if kind != "RTDETRDetection":  # Norms that fit the input make the scores differ.
        network(torch.rand(2, 3, 96, 96))
    task = "segment" if "seg" in layout else "detect"
    torch.save({"model": network.half(), "train_args": {"imgsz": size, "task": task}}, path)
    return path


@pytest.mark.parametrize("layout", ["yolo11n", "yolov8n-seg"])
def test_the_boxes_are_those_of_its_own_predictor(layout, tmp_path):
    model = checkpoint(tmp_path / "best.pt", layout)
    image = np.random.default_rng(0).integers(0, 255, (320, 256, 3), np.uint8)
    segmenter = load_segmenter(model)
    ours = segmenter.select(segmenter.candidates(Scan(image)), Thresholds(0.6, 0.5))
    predictor = ultralytics("models").YOLO(model)
    theirs = predictor(image[..., ::-1].copy(), conf=0.6, iou=0.5, verbose=False)[0].boxes[:10]
    assert len(theirs) == 10
    overlaps = box_iou(
        theirs.xyxy.numpy(), np.array([line.box for line in ours]).clip(0, (256, 320) * 2)
    )
    assert overlaps.max(1).min() > 0.99
    inside = line_boxes(ours)[:, :2] >= np.array([line.box[:2] for line in ours]) - 1
    assert inside.all() and any(len(line.polygon) > 4 for line in ours) == ("seg" in layout)


@pytest.mark.parametrize("layout", ["yolo11n", "yolov10n"])
def test_there_is_no_cap_of_300_lines(layout, tmp_path):
    segmenter = load_segmenter(checkpoint(tmp_path / "best.pt", layout))
    assert len(segmenter.select(segmenter.candidates(Scan(DEMO_PAGE)), Thresholds(0.1, 0.95))) > 400


def test_a_page_that_fills_rt_detr_is_reported(tmp_path):
    model = checkpoint(tmp_path / "best.pt", "rtdetr-l", size=160, bias=3.0)
    with pytest.warns(UserWarning, match="nearly fill the 300"):
        htrseg.segment(DEMO_PAGE, model=model, nms=1)
    assert Image.open.__module__ == "PIL.Image" and "YOLO_OFFLINE" not in os.environ


def test_no_file_can_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    path = checkpoint(tmp_path / "best.pt", "yolo11n")
    model = open_model(path)
    torch.save(torch.load(path, weights_only=False) | {"extra": Trap()}, path)
    with pytest.raises(htrseg.InputError, match="without running code"):
        load_segmenter(path)
    layout = model.settings["layout"]
    for change in (
        {"activation": f"__import__('os').mkdir({str(tmp_path / 'ran')!r})"},
        {"backbone": [[-1, 1, "check_requirements", []]]},
        {"backbone": [[-1, 1, "TorchVision", [8, "resnet18"]]]},
    ):
        path.write_bytes(
            serialize_model(replace(model, settings=model.settings | {"layout": layout | change}))
        )
        with pytest.raises(htrseg.InputError, match="built safely"):
            load_segmenter(path)
    assert not (tmp_path / "ran").exists()


WATCH = """
import os, sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request"):
        with open(os.environ["CALLS"], "a") as file:
            print(event, arguments, file=file)
        raise OSError("no network in this test")
sys.addaudithook(watch)
"""


def test_training_calls_nobody_and_gives_a_model_for_every_command(sample, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    home = {name: str(tmp_path / "home") for name in ("HOME", "XDG_CONFIG_HOME")}
    watched = os.environ | home | {"PYTHONPATH": str(tmp_path), "CALLS": str(tmp_path / "calls")}
    call = [sys.executable, "-m", "htrseg", "train", "yolo", "--data", sample, "-o", "run"]
    call += ["--epochs", "2", "--set", "model.size=128"]
    result = subprocess.run(call, cwd=tmp_path, env=watched, capture_output=True, text=True)
    assert result.returncode == 0 and result.stdout.startswith("Validation F1"), result.stderr
    assert not (tmp_path / "calls").exists() and not (tmp_path / "home/Ultralytics").exists()
    records = [json.loads(row) for row in (tmp_path / "run/log.jsonl").read_text().splitlines()]
    assert [record["epoch"] for record in records] == [1, 2]
    assert str(tmp_path).encode() not in (tmp_path / "run/best.safetensors").read_bytes()
    search = htrseg.gridsearch(
        sample, model=tmp_path / "run", output=tmp_path / "tuned.safetensors"
    )
    assert search.values.shape == (14, 14) and search.scores[0] == 0.05
    assert htrseg.cer(sample / "val", model=tmp_path / "tuned.safetensors").total.pages == 1
