import json
import pickle
import shutil

import numpy as np
import pytest
import torch
import yaml
from PIL import Image
from program import call

import htrseg
from htrseg.api.demo import DEMO_PAGE
from htrseg.formats.model_file import read_model
from htrseg.imaging import Scan, load_image
from htrseg.models.files import model_path
from htrseg.models.learning import Example
from htrseg.training.optimiser import Muon, rate_factor
from htrseg.training.plan import resolve_recipe, task_for
from htrseg.training.recipe import Optimiser
from htrseg.training.schedule import Schedule, Standing

TINY = {
    "lines": [
        "model.widths=[4,8,8,8,8]",
        "model.context_blocks=1",
        "data.crop=256",
        "data.paste=2",
    ],
    "text": ["model.widths=[4,8,8,16]", "model.blocks=1", "data.batch_pixels=2000"],
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """Three scans of the sample, transcribed with a character that no model knows."""
    folder = tmp_path_factory.mktemp("pages")
    for number in range(3):
        Image.open(DEMO_PAGE).save(folder / f"p{number}.jpg", quality=70 + number)
        page = htrseg.read(DEMO_PAGE.with_suffix(".xml"))
        for line in page.lines:
            line.text = line.text.replace("h", "ж")
        htrseg.write(page, folder / f"p{number}.xml")
    return folder


def records(run):
    return [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]


def test_fine_tuning_learns_a_new_character(pages, tmp_path):
    run = tmp_path / "run"
    result = call(
        *("train", "text", "--data", pages, "-o", run, "--epochs", 10, "--device", "cpu"),
        *(
            "--set",
            "data.batch_pixels=2000",
            "--set",
            "validations=2",
            "--set",
            "optimiser.rate=0.002",
        ),
    )
    assert result.exit_code == 0, result.stderr
    for expected in ("Starting weights: text", "Held out:\n  p", "New characters: ж", "epochs: 10"):
        assert expected in result.stderr
    assert f"--recognizer {run}" in result.stdout
    scores = [record["cer"] for record in records(run) if "cer" in record]
    assert len(scores) == 3 and min(scores) < scores[0] / 2
    old, new = (read_model(model_path(name)).settings["alphabet"] for name in ("text", run))
    assert new == old + "ж"
    assert "tжe жarbour" in htrseg.transcribe(DEMO_PAGE, recognizer=run).text
    symbols = read_model(model_path(run)).language["symbols"]
    assert symbols.max() == len(new) + 1 and len(symbols) > 100_000  # ж, beside the old languages


def test_a_fine_tune_on_few_pages_ends_early_unless_the_minutes_are_given():
    def progress(**changes):
        standing = Standing(batches=1000, seconds=120)
        return Schedule(resolve_recipe("text", changes), 10, standing).progress

    assert progress() == pytest.approx(100 / 200)
    assert progress(minutes=10) == pytest.approx(2 / 10)
    assert progress(start=None) == pytest.approx(2 / 20)


@pytest.mark.parametrize(("cer", "rate"), [(0.1, 0.0002), (0.55, 0.000447), (1.2, 0.001)])
def test_a_new_script_is_learned_at_a_higher_rate_than_a_new_hand(cer, rate):
    schedule = Schedule(resolve_recipe("text", {}), 10, Standing(seconds=120))
    schedule.begin(cer, higher_is_better=False)
    assert schedule.rate == pytest.approx(rate, rel=0.01)


def test_a_run_that_gains_nothing_says_so_and_keeps_its_start(pages, tmp_path):
    changes = [
        "--set",
        "optimiser.rate=0.3",
        "--set",
        "validations=1",
        "--set",
        "data.aligner=null",
    ]
    result = call("train", "lines", "--data", pages, "-o", tmp_path, "--epochs", 2, *changes)
    assert result.exit_code == 0 and "did not improve" in result.stderr
    start, kept = (read_model(model_path(name)) for name in ("lines", tmp_path))
    assert all(np.array_equal(kept.tensors[name], start.tensors[name]) for name in start.tensors)


class Interrupter(htrseg.Observer):
    validated = False

    def say(self, message):
        self.validated |= message.startswith("Epoch")

    def progress(self, activity, share):
        if self.validated:
            raise KeyboardInterrupt


@pytest.mark.parametrize("recipe", TINY)
def test_a_resumed_run_ends_with_the_weights_of_an_undisturbed_one(recipe, pages, tmp_path):
    # At this rate a few steps gain more than one batch differs from another.
    changes = [*TINY[recipe], "validations=2", "optimiser.scratch_rate=0.05"]
    settings = {"data": pages, "scratch": True, "epochs": 3, "seed": 5, "device": "cpu"}
    # Nor may it matter which process prepares the batches.
    htrseg.train(recipe, output=tmp_path / "whole", changes=[*changes, "loaders=1"], **settings)
    with pytest.raises(KeyboardInterrupt):
        htrseg.train(
            recipe, output=tmp_path / "cut", changes=changes, observer=Interrupter(), **settings
        )
    with pytest.raises(htrseg.InputError, match="--resume"):
        htrseg.train(recipe, output=tmp_path / "cut", changes=changes, **settings)
    htrseg.train(output=tmp_path / "cut", data=pages, resume=True, device="cpu")

    whole, cut = (torch.load(tmp_path / run / "state.pt")["network"] for run in ("whole", "cut"))
    assert all(torch.equal(whole[name], cut[name]) for name in whole)
    losses = [record["loss"] for record in records(tmp_path / "whole") if "loss" in record]
    assert losses[-1] < losses[0]


def test_patience_lowers_the_rate_once_and_then_ends_the_run(pages, tmp_path):
    # A score of 1 is never reached, so F1 stays 0 and nothing is ever gained.
    changes = [*TINY["lines"], "patience=2", "validations=null", "model.thresholds.score=1"]
    changes += ["optimiser.warmup=0", "optimiser.decay=0"]
    htrseg.train(data=pages, output=tmp_path, scratch=True, epochs=50, changes=changes)
    rates = [record["rate"] for record in records(tmp_path) if "rate" in record]
    assert rates == pytest.approx([0.003] * 3 + [0.0003] * 2)


def test_ink_learns_from_masks_of_either_colour(tmp_path):
    scan = Image.open(DEMO_PAGE).crop((200, 300, 700, 700))
    for number, ink in enumerate((0, 0, 255)):
        home = tmp_path / "data" / ("train", "val", "train/more")[number]
        for folder in ("images", "gt"):
            (home / folder).mkdir(parents=True)
        scan.save(home / "images/p.jpg", quality=80 + number)
        mask = scan.convert("L").point(lambda grey, ink=ink: ink if grey < 130 else 255 - ink)
        mask.save(home / "gt/p.png")
    changes = ["model.widths=[8,8,8,8]", "model.context_blocks=0", "data.crop=64"]
    changes += ["data.augment=0.2", "validations=1", "optimiser.scratch_rate=0.02"]
    result = htrseg.train(
        "ink",
        data=tmp_path / "data",
        output=tmp_path / "run",
        scratch=True,
        epochs=10,
        changes=changes,
    )
    assert result.best > 0.7
    assert 0.005 < htrseg.binarize(DEMO_PAGE, model=result.model, method="model").mean() < 0.15


def test_a_time_budget_runs_the_schedule_out_and_a_bad_page_is_named(pages, tmp_path):
    data = shutil.copytree(pages, tmp_path / "data")
    (data / "p2.jpg").write_text("not an image")
    changes = [word for change in TINY["lines"] for word in ("--set", change)]
    run = tmp_path / "run"
    result = call("train", "--data", data, "-o", run, "--scratch", "--minutes", 0.03, *changes)
    assert result.exit_code == 1 and "p2.jpg: not a JPEG" in result.stderr
    assert "f1" in records(run)[-1]
    assert htrseg.describe_model(run)["training_pages"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("text --set optimiser.rat=1", "optimiser.rat"),
        ("text --set data.batch=1", "data.batch is no key"),
        ("text --set data.augment=much --print-recipe", "data.augment"),
        ("text --set minutes", "KEY=VALUE"),
        ("text --minutes 0", "minutes"),
        ("text --minutes 1 --epochs 1", "not both"),
        ("text --from lines", "'lines' model"),
        ("text --set model.blocks=2", "--scratch"),
        ("absent", "or one of crnn"),
        ("lines --val {pages}", "training pages too"),
        ("lines --base sam.pth", "neither --base"),
        ("ink", "masks in gt/"),
        ("hi-sam", "--base hf:facebook/sam-vit-base"),
        ("lines --resume", "no run to resume"),
    ],
)
def test_wrong_calls_name_their_cause_and_leave_nothing(arguments, message, pages, tmp_path):
    words = arguments.format(pages=pages).split()
    result = call("train", *words, "--data", pages, "-o", tmp_path / "run")
    assert result.exit_code == 2 and message in result.stderr.splitlines()[-1]
    assert not (tmp_path / "run").exists()


def test_a_recipe_file_needs_only_its_changes(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "architecture: text\noptimiser:\n  rate: 1e-4\nmodel: {dropout: 0.4}"
    )
    printed = call("train", tmp_path / "mine.yaml", "--print-recipe", "--seed", 7).stdout
    recipe = yaml.safe_load(printed)
    assert (recipe["optimiser"]["rate"], recipe["seed"], recipe["start"]) == (1e-4, 7, "text")
    assert recipe["model"]["dropout"] == 0.4
    (tmp_path / "printed.yaml").write_text(printed, "utf-8")
    assert call("train", tmp_path / "printed.yaml", "--print-recipe").stdout == printed


def test_the_schedule_by_hand():
    settings = Optimiser(rate=1, scratch_rate=1, weight_decay=0, warmup=0.1, decay=0.5)
    factors = [rate_factor(progress, settings) for progress in (0.05, 0.3, 0.75, 1)]
    assert factors == pytest.approx([0.5, 1, 0.5, 0], abs=2e-3)


def test_muon_steps_as_torchs_own_does_on_matrices():
    torch.manual_seed(0)
    ours = [torch.nn.Parameter(torch.randn(shape)) for shape in ((24, 8), (24, 8), (8, 4, 2, 2))]
    theirs = [torch.nn.Parameter(parameter.detach().flatten(1).clone()) for parameter in ours]
    mine = Muon(ours, 0.1, torch.float32)
    mine.param_groups[0]["lr"] = 0.1
    reference = torch.optim.Muon(theirs, 0.1, 0.1, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        for a, b in zip(ours, theirs, strict=True):
            a.grad = torch.randn_like(a)
            b.grad = a.grad.flatten(1).clone()
        mine.step()
        reference.step()
    for a, b in zip(ours, theirs, strict=True):
        assert np.allclose(a.detach().flatten(1), b.detach(), atol=5e-3)


def test_further_text_is_written_in_the_pages_hand(tmp_path):
    (tmp_path / "edition.txt").write_text("tenth hornet " * 200)
    changes = {"splice": 1, "segmenter": None, "texts": [str(tmp_path / "edition.txt")]}
    task = task_for(resolve_recipe("text", {"data": changes}))
    page = task.prepare(
        Example(htrseg.read(DEMO_PAGE.with_suffix(".xml")), Scan(load_image(DEMO_PAGE)))
    )
    # Where loader processes are not forked, they get such a copy.
    draw = pickle.loads(pickle.dumps(task.sampler([page.samples], [1])))
    alphabet = task.settings["alphabet"]
    labels = np.concatenate([draw(np.random.default_rng(seed))["labels"] for seed in range(3)])
    assert "".join(alphabet[label - 1] for label in labels).count("tenth hornet") >= 5
